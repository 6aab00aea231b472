"""A checkpoint's validation figures as text."""

from collections.abc import Iterator
from typing import Any


def figure_lines(validation: dict[str, dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """Each set's name, and its plain figures on one line."""
    for name, figures in validation.items():
        plain = (
            f"{figure} {value}"
            for figure, value in figures.items()
            if value is not None and not isinstance(value, dict)
        )
        yield name, ", ".join(plain)
