"""The exceptions that are shown to people as they are."""


class ExplainedError(Exception):
    """An error made of problems in words. Each names its cause and, where there is one, its fix."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class InputError(ExplainedError):
    """Something that a person supplied is wrong."""
