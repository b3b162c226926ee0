import base64
import json
from hashlib import sha256

import pytest
import rfc8785

from audit.proofs import tree
from audit.proofs.entries import canonical
from audit.proofs.tree import Subtree


def vectors(outside_data, name):
    return json.loads((outside_data / "log_vectors" / f"{name}.json").read_text())


def grow(leaves):
    growing, stored = tree.GrowingTree(), {}
    for leaf in leaves:
        stored |= growing.add(tree.hash_leaf(leaf))
    return lambda wanted: {subtree: stored[subtree] for subtree in wanted}


def root_by_definition(leaves):
    if len(leaves) == 1:
        return sha256(b"\0" + leaves[0]).digest()
    half = max(2**power for power in range(20) if 2**power < len(leaves))
    return sha256(b"\1" + root_by_definition(leaves[:half]) + root_by_definition(leaves[half:])).digest()


def damaged(proof):
    yield [*proof, bytes(32)]
    for position in range(len(proof)):
        yield [*proof[:position], bytes(32), *proof[position + 1 :]]
        yield [*proof[:position], *proof[position + 1 :]]


LEAVES = [str(number).encode() for number in range(34)]


@pytest.mark.parametrize("size", [1, 2, 3, 6, 7, 8, 9, 21, 32, 33])
def test_every_proof_verifies_and_none_does_once_damaged(size):
    read, root = grow(LEAVES), root_by_definition(LEAVES[:size])
    assert tree.root(size, read) == root

    for index, proof in enumerate(tree.prove_inclusion(range(size), size, read)):
        claim = {"leaf_hash": tree.hash_leaf(LEAVES[index]), "size": size, "root": root}
        assert tree.verify_inclusion(**claim, index=index, proof=proof)
        assert not tree.verify_inclusion(**claim, index=index + 1, proof=proof)
        assert not any(tree.verify_inclusion(**claim, index=index, proof=bad) for bad in damaged(proof))

    for old_size, proof in enumerate(tree.prove_consistency(range(1, size + 1), size, read), 1):
        claim, old_root = {"old_size": old_size, "size": size, "root": root}, root_by_definition(LEAVES[:old_size])
        assert tree.verify_consistency(**claim, old_root=old_root, proof=proof)
        assert not tree.verify_consistency(**claim, old_root=bytes(32), proof=proof)
        assert not any(tree.verify_consistency(**claim, old_root=old_root, proof=bad) for bad in damaged(proof))


def test_the_published_tree_is_reproduced(outside_data):
    published = vectors(outside_data, "merkle_tree")
    read = grow(map(bytes.fromhex, published["leaves_hex"]))

    assert [tree.root(size, read).hex() for size in range(9)] == published["roots_hex_by_size"]
    for level, hashes in enumerate(published["nodes_hex_by_level"]):
        subtrees = [Subtree(level, offset) for offset in range(len(hashes))]
        assert [value.hex() for value in read(subtrees).values()] == hashes


def test_the_published_inclusion_cases_are_judged_rightly(outside_data):
    for case in vectors(outside_data, "merkle_inclusion"):
        accepted = tree.verify_inclusion(
            leaf_hash=base64.b64decode(case["leafHash"]),
            index=case["leafIdx"],
            size=case["treeSize"],
            proof=[base64.b64decode(value) for value in case["proof"] or ()],
            root=base64.b64decode(case["root"]),
        )
        assert accepted != case["wantErr"], case["case"]


def test_the_published_consistency_cases_are_judged_rightly(outside_data):
    for case in vectors(outside_data, "merkle_consistency"):
        accepted = tree.verify_consistency(
            old_size=case["size1"],
            old_root=base64.b64decode(case["root1"]),
            size=case["size2"],
            root=base64.b64decode(case["root2"]),
            proof=[base64.b64decode(value) for value in case["proof"] or ()],
        )
        assert accepted != case["wantErr"], case["case"]


def test_the_published_json_is_reproduced(outside_data):
    for case in vectors(outside_data, "jcs")["documents"]:
        document, expected = json.loads(case["input"]), bytes.fromhex(case["output_hex"])
        assert rfc8785.dumps(document) == expected  # what the verifier checks with
        if case["name"] in ("arrays", "french", "unicode"):  # the others have floats, or keys that sort oddly
            assert canonical(document) == expected
