"""What users may send, checked once for pages, the API, files and commands."""
