"""The one error that the calculations raise."""

Problem = tuple[str, str]


class InvalidInput(ValueError):
    """Every fault at once, each as a JSON pointer to its field and a sentence that says how to mend it."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return " ".join(message for _, message in self.problems)


def invalid(pointer: str, message: str) -> InvalidInput:
    return InvalidInput([(pointer, message)])
