"""Reads a zip from a stranger: in memory, within limits, and keeping note of what has been looked at."""

import os
import zipfile
import zlib
from collections import Counter
from typing import BinaryIO

from audit.proofs.encoding import Malformed

MEGABYTE = 2**20
DEFAULT_LIMIT = 256 * MEGABYTE
# What zipfile raises for damaged, encrypted and unsupported archives.
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)


class Archive:
    def __init__(self, file: BinaryIO, limit: int = DEFAULT_LIMIT) -> None:
        too_large = Malformed(
            f"it unpacks to more than {limit // MEGABYTE:,} MB, or one member to more than a quarter of that"
            " (--max-megabytes raises the limit)"
        )
        if file.seek(0, os.SEEK_END) > limit:
            raise too_large
        try:
            self._zip = zipfile.ZipFile(file)
        except _UNREADABLE:
            raise Malformed("it is not a zip file, or is cut short") from None
        listed = self._zip.infolist()
        sizes = [member.file_size for member in listed]
        if sum(sizes) > limit or max(sizes, default=0) > limit // 4:
            raise too_large
        # Whoever unpacks a bundle and packs it again adds empty entries for its folders.
        members = [member for member in listed if member.file_size or not member.orig_filename.endswith("/")]
        self._members = {member.orig_filename: member for member in members}
        self.names = self._members.keys()
        self.unread = set(self._members)
        self.duplicates = [name for name, n in Counter(member.orig_filename for member in members).items() if n > 1]
        self.has_comments = bool(self._zip.comment) or any(member.comment for member in listed)

    def read(self, name: str) -> bytes:
        member = self._members.get(name)
        if member is None:
            raise Malformed("it is missing")
        self.unread.discard(name)
        # Only with these methods, and a size to read, does zipfile bound what it unpacks.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Malformed("it is packed by a method other than deflate")
        try:
            with self._zip.open(member) as content:
                return content.read(member.file_size + 1)
        except _UNREADABLE:
            raise Malformed("it is damaged or encrypted") from None
