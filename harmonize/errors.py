"""What can go wrong with an input, as a stable code and a one-line message."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    code: str
    message: str


class HarmonizeError(Exception):
    """The one exception that the library raises for bad input, options or weights."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message

    @property
    def problem(self) -> Problem:
        return Problem(self.code, self.message)


def describe(error: OSError) -> str:
    return error.strerror or str(error)


def as_problem(error: Exception) -> Problem:
    """A fault of ours on one file must not end a run over a million."""
    if isinstance(error, HarmonizeError):
        return error.problem
    return Problem("internal_error", f"harmonize failed on this file: {type(error).__name__}: {error}")
