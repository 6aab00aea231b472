"""From the network's probabilities to the chance that a chord or a key is right."""

import numpy as np

from harmonize.harmony.frames import Frames
from harmonize.harmony.settings import Decoding

_FLOOR = 1e-3
_SINGLE_LINE = 1.35
_TRIAD = 3
# The fields of Decoding that weigh each cue.
CUE_SLOPES = ("confidence_slope", "crowding_slope", "piece_slope", "off_grid_offset", "ensemble_offset")


def cues(probability: np.ndarray, lengths: np.ndarray, frames: Frames) -> np.ndarray:
    """(chords, cues). Thick textures are easily misread, and so is a piece in which much else is doubtful."""
    crowding = max(_thickness(frames) - 3, 0)
    of_piece = (
        crowding,
        log_odds(np.average(probability, weights=lengths)),
        frames.grid.accents is None,
        frames.is_ensemble,
    )
    return np.column_stack([log_odds(probability), np.broadcast_to(np.array(of_piece), (len(probability), 4))])


def is_rich(tone_counts: np.ndarray) -> np.ndarray:
    return tone_counts > _TRIAD


def confidence(
    probability: np.ndarray, lengths: np.ndarray, tone_counts: np.ndarray, frames: Frames, decoding: Decoding
) -> np.ndarray:
    offset = decoding.confidence_offset + decoding.rich_chord_offset * is_rich(tone_counts)
    offset += decoding.melody_offset * (_thickness(frames) < _SINGLE_LINE)
    return _logistic(cues(probability, lengths, frames) @ [getattr(decoding, name) for name in CUE_SLOPES] + offset)


def key_confidence(lead: float, decoding: Decoding) -> float:
    """`lead` is the home key's over its runner-up, as log-odds."""
    return float(_logistic(np.array(decoding.key_confidence_slope * lead + decoding.key_confidence_offset)))


def _thickness(frames: Frames) -> float:
    """How many pitch classes sound at once, on average."""
    return float(frames.sounding[frames.sounding > 0].mean())


def log_odds(probability: np.ndarray) -> np.ndarray:
    return np.log((probability + _FLOOR) / (1 - probability + _FLOOR))


def _logistic(logit: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logit))
