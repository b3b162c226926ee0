"""Joins separately typeset parts into one tagged PDF.

A laid-out page takes megabytes, and WeasyPrint's tagging slows with the square of the page count. So a report is
typeset a few pages at a time, and each part is written out here and then forgotten.

That is why this module writes the object streams and cross-references itself (ISO 32000-1, 7.5.7 and 7.5.8). pydyf
keeps every object until the end, which takes a report of 1,000 hypotheses from about 180 MB to 300 MB.
"""

import hashlib
import io
import zlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

import pydyf

# The objects that all parts share.
_CATALOG, _PAGES, _STRUCTURE, _DOCUMENT, _INFO = range(1, 6)
_FROM_FIRST_PART = ("AF", "Lang", "MarkInfo", "Metadata", "OutputIntents", "ViewerPreferences")
# Keys into the tree of tags, and the ids of table headers, must be unique in the whole document.
_UNIQUE = frozenset(("StructParent", "StructParents", "ID", "Headers"))
_OBJECTS_A_STREAM = 400


class Place(NamedTuple):
    """A bookmark or a link's target, on a page of its own part, in points from the bottom left."""

    name: str
    page: int
    x: float
    y: float


def _reference(number: int) -> bytes:
    return b"%d 0 R" % number


@lru_cache(maxsize=256)
def _key(key: str | bytes) -> bytes:
    return key.encode("ascii") if isinstance(key, str) else key


def _array(items: Iterable[bytes]) -> bytes:
    return b"[" + b" ".join(items) + b"]"


class _Part:
    """Copies the objects of one part under new numbers, following references from whatever it is asked for."""

    def __init__(self, pdf: pydyf.PDF, numbers: count[int], first_key: int) -> None:
        self.pdf, self.numbers, self.first_key = pdf, numbers, first_key
        self.structure = self.find(pdf.catalog["StructTreeRoot"])
        self.references = {
            pdf.pages.reference: _reference(_PAGES),
            self.structure.reference: _reference(_STRUCTURE),
            self.structure["K"][0]: _reference(_DOCUMENT),
        }
        self.waiting: list[tuple[int, Any]] = []

    def find(self, reference: bytes) -> Any:
        return self.pdf.objects[int(reference[: -len(b" 0 R")])]

    def copy(self, value: Any) -> bytes:
        if isinstance(value, bytes):
            return self.references.get(value) or (self._renumber(value) if value.endswith(b" 0 R") else value)
        if isinstance(value, (str, int)):
            return str(value).encode("ascii")
        if isinstance(value, dict):
            return b"<<%b>>" % self.entries(value)
        if isinstance(value, list):
            return _array(map(self.copy, value))
        return value.data if isinstance(value, pydyf.Object) else pydyf.Array([value]).data[1:-1]

    def _renumber(self, reference: bytes) -> bytes:
        number = next(self.numbers)
        self.waiting.append((number, self.find(reference)))
        return self.references.setdefault(reference, _reference(number))

    def entries(self, dictionary: Mapping[str, Any]) -> bytes:
        return b"".join(
            [
                b"/%b %b" % (_key(key), self.made_unique(key, value) if key in _UNIQUE else self.copy(value))
                for key, value in dictionary.items()
            ]
        )

    def content(self, stream: pydyf.Stream) -> bytes:
        return b"\n".join([item if isinstance(item, bytes) else self.copy(item) for item in stream.stream])

    def made_unique(self, key: str, value: Any) -> bytes:
        if key == "ID":
            return b"(%d-%b)" % (self.first_key, value.string.encode())
        if key == "Headers":
            return _array([self.made_unique("ID", header) for header in value])
        return b"%d" % (value + self.first_key)


class Binder:
    """Add each part in order, then `finish`. The first part brings the metadata and the attachments."""

    def __init__(self) -> None:
        self._output = io.BytesIO()
        self._output.write(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
        self._numbers = count(_INFO + 1)
        self._index = bytearray(b"\0\0\0\0\0\xff\xff")  # the cross-reference stream: seven bytes an object
        self._small: list[tuple[int, bytes]] = []
        self._catalog: dict[str, bytes] = {}
        self._names: dict[str, bytes] = {}
        self._pages: list[bytes] = []
        self._tags: list[bytes] = []
        self._parents: list[bytes] = []
        self._bookmarks: list[tuple[str, bytes]] = []
        self._targets: dict[str, bytes] = {}
        self._ids: dict[bytes, int] = {}  # of tags, by which a screen reader finds a cell's headers

    @property
    def page_count(self) -> int:
        return len(self._pages)

    def add(self, pdf: pydyf.PDF, bookmarks: Iterable[Place], targets: Iterable[Place]) -> None:
        part = _Part(pdf, self._numbers, first_key=len(self._parents))
        if not self._pages:
            self._catalog = {key: part.copy(pdf.catalog[key]) for key in _FROM_FIRST_PART}
            self._names["EmbeddedFiles"] = part.copy(pdf.catalog["Names"]["EmbeddedFiles"])
            self._put(_INFO, part.copy(pdf.info))
        pages = [part.copy(page) for page in pdf.page_references]
        self._pages += pages
        self._tags += map(part.copy, part.find(part.structure["K"][0])["K"])
        self._parents += map(part.copy, part.find(part.structure["ParentTree"])["Nums"][1::2])

        def destination(place: Place) -> bytes:
            return b"[%b /XYZ %.1f %.1f 0]" % (pages[place.page], place.x, place.y)

        self._bookmarks += [(place.name, destination(place)) for place in bookmarks]
        self._targets |= {place.name: destination(place) for place in targets}
        while part.waiting:
            number, value = part.waiting.pop()
            if isinstance(value, pydyf.Stream):
                self._write_stream(number, part.entries(value.extra), part.content(value), compress=value.compress)
            else:
                self._put(number, part.copy(value))
            if isinstance(value, dict) and "ID" in value:
                self._ids[part.made_unique("ID", value["ID"])] = number

    def finish(self) -> bytes:
        parents = _array(b"%d %b" % pair for pair in enumerate(self._parents))
        targets = _array(b"(%b) %b" % (name.encode(), self._targets[name]) for name in sorted(self._targets))
        names = pydyf.Dictionary(self._names | {"Dests": b"<</Names %b>>" % targets})
        pages, structure, document = map(_reference, (_PAGES, _STRUCTURE, _DOCUMENT))
        self._put(_PAGES, b"<</Type /Pages /Kids %b /Count %d>>" % (_array(self._pages), len(self._pages)))
        ids = _array(b"%b %b" % (name, _reference(self._ids[name])) for name in sorted(self._ids))
        trees = b"/ParentTree <</Nums %b>> /IDTree <</Names %b>>" % (parents, ids)
        self._put(_STRUCTURE, b"<</Type /StructTreeRoot /K [%b] %b>>" % (document, trees))
        self._put(_DOCUMENT, b"<</Type /StructElem /S /Document /P %b /K %b>>" % (structure, _array(self._tags)))
        shared = {"Type": "/Catalog", "Pages": pages, "StructTreeRoot": structure, "Outlines": self._put_outline()}
        self._put(_CATALOG, pydyf.Dictionary(self._catalog | shared | {"Names": names}).data)
        self._flush()

        number, start = next(self._numbers), self._output.tell()
        self._locate(number, 1, start, 0)
        identifier = hashlib.sha256(self._output.getbuffer()).hexdigest()[:32].encode()
        trailer = b"/Type /XRef /W [1 4 2] /Size %d /Root %b /Info %b /ID [<%b> <%b>]"
        entries = trailer % (number + 1, _reference(_CATALOG), _reference(_INFO), identifier, identifier)
        self._write_stream(number, entries, bytes(self._index))
        self._output.write(b"startxref\n%d\n%%%%EOF\n" % start)
        return self._output.getvalue()

    def _put_outline(self) -> bytes:
        root = next(self._numbers)
        numbers = [next(self._numbers) for _ in self._bookmarks]
        for number, (title, destination) in zip(numbers, self._bookmarks, strict=True):
            item = pydyf.Dictionary({"Title": pydyf.String(title), "Dest": destination, "Parent": _reference(root)})
            for key, neighbour in (("Prev", number - 1), ("Next", number + 1)):
                if numbers[0] <= neighbour <= numbers[-1]:
                    item[key] = _reference(neighbour)
            self._put(number, item.data)
        ends = _reference(numbers[0]), _reference(numbers[-1])
        self._put(root, b"<</Type /Outlines /First %b /Last %b /Count %d>>" % (*ends, len(numbers)))
        return _reference(root)

    def _locate(self, number: int, kind: int, where: int, position: int) -> None:
        end = 7 * (number + 1)
        self._index.extend(bytes(max(0, end - len(self._index))))
        self._index[end - 7 : end] = bytes([kind]) + where.to_bytes(4) + position.to_bytes(2)

    def _write_stream(self, number: int, entries: bytes, content: bytes, *, compress: bool = True) -> None:
        if compress:
            entries, content = entries + b" /Filter /FlateDecode", zlib.compress(content)
        self._locate(number, 1, self._output.tell(), 0)
        self._output.write(
            b"%d 0 obj\n<<%b /Length %d>>\nstream\n%b\nendstream\nendobj\n" % (number, entries, len(content), content)
        )

    def _put(self, number: int, data: bytes) -> None:
        """Anything but a stream is compressed together with its neighbours."""
        self._small.append((number, data))
        if len(self._small) == _OBJECTS_A_STREAM:
            self._flush()

    def _flush(self) -> None:
        if not self._small:
            return
        container, offset, table = next(self._numbers), 0, []
        for position, (number, data) in enumerate(self._small):
            self._locate(number, 2, container, position)
            table.append(b"%d %d" % (number, offset))
            offset += len(data) + 1
        head = b" ".join(table)
        content = b"\n".join([head, *(data for _, data in self._small)])
        self._write_stream(container, b"/Type /ObjStm /N %d /First %d" % (len(table), len(head) + 1), content)
        self._small = []
