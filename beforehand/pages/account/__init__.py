"""Signing up and in, the dashboard, and the pages on which people look after their accounts."""
