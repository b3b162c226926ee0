"""Routes that calculate and store nothing. None needs a token."""
