"""The stored log and its signer."""
