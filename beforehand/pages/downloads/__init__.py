"""A record's report and its pieces, as files."""
