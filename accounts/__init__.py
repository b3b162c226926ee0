"""Users, API tokens and the mail that we owe them."""
