"""One backup format for both databases, so that a backup of either restores into the other.

A backup is gzipped JSON Lines, written and read as a stream: a header with the migrations and the keys; then, for each
table, an object that names its columns and an array for each row. gzip's own checksum shows damage or a lost end.
"""

FORMAT = "beforehand-backup/1"
