"""From a song to the inputs of the authorship model."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from harmonize.authorship.features import measure
from harmonize.authorship.habits import HEARD, fresh_onsets
from harmonize.authorship.line import onset_count, read_line
from harmonize.authorship.settings import AuthorshipSettings
from harmonize.authorship.structure import opening
from harmonize.authorship.tokens import STRENGTH, note_tokens, paper_tokens, recall_tokens, spread_windows
from harmonize.music.song import Song

# The blocks of features that come from the mLSTM.
Summary = dict[str, np.ndarray]

FEWEST_ONSETS = 16
MOST_RECALLED_NOTES = 6000
# Windows go where the new material is: in placing them, a note heard before counts for this much.
_REPEAT_WEIGHT = 0.25


@dataclass(frozen=True)
class Evidence:
    windows: np.ndarray  # (windows, steps, fields), for the mLSTM
    measures: dict[str, np.ndarray]
    notes: int
    # The onsets that are no repeat; a model without recall takes all as new.
    material: int

    @property
    def inputs(self) -> np.ndarray:
        return self.windows


def gather_evidence(song: Song, settings: AuthorshipSettings, features: Iterable[str]) -> Evidence | None:
    """None where there is too little music to judge."""
    line = read_line(song)
    if onset_count(line[:MOST_RECALLED_NOTES]) < FEWEST_ONSETS:
        return None
    if settings.tokens == "paper":
        return paper_evidence(paper_tokens(song), settings)
    return line_evidence(line, settings, features)


def line_evidence(line: np.ndarray, settings: AuthorshipSettings, features: Iterable[str]) -> Evidence:
    if settings.tokens == "recall":
        line = line[:MOST_RECALLED_NOTES]
        tokens = recall_tokens(line)
        interest = np.where(tokens[:, STRENGTH] < HEARD, 1, _REPEAT_WEIGHT)
        windows = spread_windows(tokens, settings.window, settings.most_windows, interest)
        return Evidence(windows, measure(line, tokens, features), len(line), fresh_onsets(tokens))
    tokens = note_tokens(line)
    windows = spread_windows(tokens, settings.window, settings.most_windows)
    described = len(opening(line))
    # Beyond the opening, only the windows are read.
    beyond = min(windows[..., 0].size, len(line)) * (len(line) - described) // len(line)
    return Evidence(windows, measure(line, tokens, features), described + beyond, onset_count(line))


def paper_evidence(tokens: np.ndarray, settings: AuthorshipSettings) -> Evidence:
    windows = spread_windows(tokens, settings.window, settings.most_windows)
    notes = int(np.count_nonzero(windows < 128))
    return Evidence(windows, {}, notes, notes)
