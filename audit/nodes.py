"""The tree's hashes in the database."""

from collections.abc import Collection

from django.db import connection

from audit.bulk import among
from audit.proofs.tree import Subtree


class MissingNode(Exception):
    """The tree has a hole, which only damage to the database can cause."""


def position_of(subtree: Subtree) -> int:
    """Numbers subtrees in the order in which they are completed, so that the table only grows at its end."""
    last_leaf = ((subtree.offset + 1) << subtree.level) - 1
    return 2 * last_leaf - last_leaf.bit_count() + subtree.level


def read_hashes(subtrees: Collection[Subtree]) -> dict[Subtree, bytes]:
    if not subtrees:
        return {}
    wanted = {position_of(subtree): subtree for subtree in subtrees}
    is_listed, listed = among(wanted)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT position, hash FROM audit_node WHERE position {is_listed}", [listed])
        found = {wanted[position]: value for position, value in cursor.fetchall()}
    if len(found) < len(wanted):
        raise MissingNode(f"The tree lacks {len(wanted) - len(found)} of the hashes needed.")
    return found


def store_hashes(hashes: dict[Subtree, bytes]) -> None:
    values = [value for subtree, digest in hashes.items() for value in (position_of(subtree), digest)]
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO audit_node (position, hash) VALUES {','.join(['(%s, %s)'] * len(hashes))}", values)
