"""The report as a PDF. Importing `render` loads WeasyPrint, so callers import it only when they need it."""
