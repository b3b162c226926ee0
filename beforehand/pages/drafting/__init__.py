"""Writing a plan or an amendment, up to its seal."""
