"""The shape of an authorship model, as stored in its checkpoint."""

from dataclasses import dataclass
from typing import Literal

from harmonize.authorship import tokens


@dataclass(frozen=True)
class AuthorshipSettings:
    """The defaults are the paper's."""

    # `notes` reads pitches and rhythms, one step per note; `recall` adds what came next when the same notes were last
    # heard; `paper` is the paper's word language.
    tokens: Literal["recall", "notes", "paper"] = "paper"
    embedding: int = 64
    units: int = 4096
    window: int = 512
    most_windows: int = 1

    def __post_init__(self) -> None:
        if min(self.embedding, self.units, self.most_windows) < 1 or self.window < 16:
            raise ValueError("sizes must be at least 1, and the window 16")

    @property
    def fields(self) -> tuple[int, ...]:
        return {"recall": tokens.RECALL_FIELDS, "notes": tokens.NOTE_FIELDS, "paper": tokens.PAPER_FIELDS}[self.tokens]
