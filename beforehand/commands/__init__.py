"""One module a command, with `add_arguments(parser)` and `run(args) -> int`. Its docstring is its help."""


class CommandFailed(Exception):
    """Ends the command with this sentence and status 1."""
