"""Routes that read a record or move it on."""
