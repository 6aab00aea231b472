"""From a segment's probability to the chance that it is right."""

import numpy as np

from harmonize.harmony.settings import Decoding

_FLOOR = 1e-3
_SINGLE_LINE = 1.35


def confidence(probability: np.ndarray, decoding: Decoding, sounding: np.ndarray) -> np.ndarray:
    """`sounding` is the number of pitch classes in each frame of the piece."""
    is_melody = _thickness(sounding) < _SINGLE_LINE
    offset = decoding.confidence_offset + decoding.melody_offset * is_melody
    offset += decoding.crowding_slope * crowding(sounding)
    return 1 / (1 + np.exp(-decoding.confidence_slope * log_odds(probability) - offset))


def crowding(sounding: np.ndarray) -> float:
    """How many pitch classes more than a triad's sound at once, on average. Thick textures are easily misread."""
    return max(_thickness(sounding) - 3, 0)


def _thickness(sounding: np.ndarray) -> float:
    return float(sounding[sounding > 0].mean())


def log_odds(probability: np.ndarray) -> np.ndarray:
    return np.log((probability + _FLOOR) / (1 - probability + _FLOOR))
