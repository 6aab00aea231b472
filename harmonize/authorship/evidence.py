"""From a song to the inputs of the authorship model."""

from dataclasses import dataclass

import numpy as np

from harmonize.authorship.line import onset_count, read_line
from harmonize.authorship.settings import AuthorshipSettings
from harmonize.authorship.structure import describe, opening
from harmonize.authorship.tokens import note_tokens, paper_tokens, spread_windows
from harmonize.music.song import Song

FEWEST_ONSETS = 16


@dataclass(frozen=True)
class Evidence:
    windows: np.ndarray  # (windows, steps, fields), for the mLSTM
    structure: np.ndarray
    notes: int

    @property
    def inputs(self) -> np.ndarray:
        return self.windows


def gather_evidence(song: Song, settings: AuthorshipSettings) -> Evidence | None:
    """None where there is too little music to judge."""
    line = read_line(song)
    if onset_count(line) < FEWEST_ONSETS:
        return None
    if settings.tokens == "paper":
        return paper_evidence(paper_tokens(song), settings)
    return line_evidence(line, settings)


def line_evidence(line: np.ndarray, settings: AuthorshipSettings) -> Evidence:
    windows = spread_windows(note_tokens(line), settings.window, settings.most_windows)
    described = opening(line)
    # Beyond the opening, only the windows are read.
    unread = min(windows[..., 0].size, len(line)) * (len(line) - len(described)) // len(line)
    return Evidence(windows, describe(described), len(described) + unread)


def paper_evidence(tokens: np.ndarray, settings: AuthorshipSettings) -> Evidence:
    windows = spread_windows(tokens, settings.window, settings.most_windows)
    return Evidence(windows, np.empty(0, np.float32), int(np.count_nonzero(windows < 128)))
