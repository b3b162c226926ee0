"""The tree, the signed note, the bundle and its verifier, without Django."""
