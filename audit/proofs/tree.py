"""The Merkle tree of RFC 6962: its hashes, its two kinds of proof, and the check of each.

Only complete subtrees are ever stored. A prover is handed a function that reads them, and calls it once.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

EMPTY_ROOT = sha256().digest()
HASH_SIZE = len(EMPTY_ROOT)


class Subtree(NamedTuple):
    """The 2**level leaves that begin at leaf offset * 2**level."""

    level: int
    offset: int


Span = tuple[int, int]  # leaves from the first index up to, but not including, the second
ReadHashes = Callable[[set[Subtree]], Mapping[Subtree, bytes]]


def hash_leaf(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def hash_children(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def left_siblings(index: int) -> list[Subtree]:
    """The subtrees that the leaf at this index joins as it is appended, lowest first."""
    levels = (~index & (index + 1)).bit_length() - 1  # the run of ones that ends the index
    return [Subtree(level, (index >> level) - 1) for level in range(levels)]


def completed_by(index: int, leaf_hash: bytes, known: Mapping[Subtree, bytes]) -> dict[Subtree, bytes]:
    """The subtrees that a new leaf completes, itself included, given the hashes of its `left_siblings`."""
    completed = {Subtree(0, index): leaf_hash}
    running = leaf_hash
    for sibling in left_siblings(index):
        running = hash_children(known[sibling], running)
        completed[Subtree(sibling.level + 1, sibling.offset >> 1)] = running
    return completed


class GrowingTree:
    """Follows a list of leaves of any length, keeping only the right edge of their tree."""

    def __init__(self) -> None:
        self.size = 0
        self._edge: dict[Subtree, bytes] = {}

    def add(self, leaf_hash: bytes) -> dict[Subtree, bytes]:
        completed = completed_by(self.size, leaf_hash, self._edge)
        for sibling in left_siblings(self.size):
            del self._edge[sibling]
        highest = max(completed)
        self._edge[highest] = completed[highest]
        self.size += 1
        return completed

    def root(self) -> bytes:
        return root(self.size, lambda _: self._edge)


def root(size: int, read: ReadHashes) -> bytes:
    return _hash_spans([[(0, size)]], read)[0][0] if size else EMPTY_ROOT


def prove_inclusion(indexes: Sequence[int], size: int, read: ReadHashes) -> list[list[bytes]]:
    """For each index, the proof that its leaf is in the tree of this size."""
    return _hash_spans([_inclusion_path(index, size) for index in indexes], read)


def verify_inclusion(*, leaf_hash: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes) -> bool:
    if not 0 <= index < size or not _are_hashes([leaf_hash, root, *proof]):
        return False
    path = _inclusion_path(index, size)
    if len(path) != len(proof):
        return False
    running = leaf_hash
    for (start, _), sibling in zip(path, proof, strict=True):
        running = hash_children(sibling, running) if start < index else hash_children(running, sibling)
    return running == root


def prove_consistency(old_sizes: Sequence[int], size: int, read: ReadHashes) -> list[list[bytes]]:
    """For each old size, the proof that the tree of this size begins with the tree of that one."""
    return _hash_spans([_consistency_path(old_size, size) for old_size in old_sizes], read)


def verify_consistency(*, old_size: int, old_root: bytes, size: int, root: bytes, proof: Sequence[bytes]) -> bool:
    if not 0 < old_size <= size or not _are_hashes(proof):
        return False
    path = _consistency_path(old_size, size)
    if len(path) != len(proof):
        return False
    steps = list(zip(path, proof, strict=True))
    # The proof starts with the old tree's last subtree, unless that is the whole old tree, which the checker has.
    old = new = steps.pop(0)[1] if path and path[0][1] == old_size else old_root
    for (start, _), sibling in steps:
        if start < old_size:
            old, new = hash_children(sibling, old), hash_children(sibling, new)
        else:
            new = hash_children(new, sibling)
    return (old, new) == (old_root, root)


def _inclusion_path(index: int, size: int) -> list[Span]:
    if not 0 <= index < size:
        raise ValueError(f"A tree of {size} leaves has no leaf {index}.")
    return _descend(size, towards=index, until=lambda start, end: end - start == 1)[1:]


def _consistency_path(old_size: int, size: int) -> list[Span]:
    if not 0 < old_size <= size:
        raise ValueError(f"A tree of {size} leaves cannot have grown from one of {old_size}.")
    path = _descend(size, towards=old_size - 1, until=lambda _, end: end == old_size)
    return path[1:] if path[0][0] == 0 else path


def _descend(size: int, *, towards: int, until: Callable[[int, int], bool]) -> list[Span]:
    """Walk from the root towards a leaf. Gives the span where the walk ends, then those passed by, lowest first."""
    start, end, passed = 0, size, []
    while not until(start, end):
        middle = start + (1 << (end - start - 1).bit_length() - 1)
        if towards < middle:
            passed.append((middle, end))
            end = middle
        else:
            passed.append((start, middle))
            start = middle
    return [(start, end), *reversed(passed)]


def _hash_spans(paths: list[list[Span]], read: ReadHashes) -> list[list[bytes]]:
    covers = {span: _cover(*span) for span in set().union(*paths)}
    stored = read(set().union(*covers.values()))
    hashes = {}
    for span, subtrees in covers.items():
        hashes[span] = stored[subtrees[-1]]
        for subtree in reversed(subtrees[:-1]):
            hashes[span] = hash_children(stored[subtree], hashes[span])
    return [[hashes[span] for span in path] for path in paths]


def _cover(start: int, end: int) -> list[Subtree]:
    """The complete subtrees that make up a span of the tree, left to right."""
    subtrees = []
    while start < end:
        level = (end - start).bit_length() - 1
        subtrees.append(Subtree(level, start >> level))
        start += 1 << level
    return subtrees


def _are_hashes(values: Iterable[bytes]) -> bool:
    return all(len(value) == HASH_SIZE for value in values)
