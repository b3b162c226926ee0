"""The ways in: settings, commands, pages and the API."""
