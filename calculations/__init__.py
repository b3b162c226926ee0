"""The maths, without Django."""
