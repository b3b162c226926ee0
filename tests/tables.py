"""Tables as people save them, and the stated readings of the outside samples."""

import csv
import io

import xlsxwriter

from tests.factories import hypothesis


def as_text(rows, separator=",", encoding="utf-8", line_end="\n"):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator=line_end).writerows(rows)
    return file.getvalue().encode(encoding)


def as_workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "strings_to_formulas": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


# H3 and H5 are differences, and the others ratios, as in the German sample.
SAMPLE_HYPOTHESES = [hypothesis(f"H{n}", scale="difference" if n in (3, 5) else "ratio") for n in range(1, 8)]
