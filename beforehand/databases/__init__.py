"""Django's two backends, each with one change that makes it quicker under load."""
