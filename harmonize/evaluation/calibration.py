"""How far stated chances lie from how often they come true."""

import numpy as np

_BINS = 10


def calibration_error(confidence: np.ndarray, right: np.ndarray, weight: np.ndarray) -> float:
    """Expected calibration error over ten equal bins."""
    bins = np.clip(confidence * _BINS, 0, _BINS - 1).astype(int)
    gaps = np.bincount(bins, weight * (confidence - right))
    return round(float(np.abs(gaps).sum() / max(weight.sum(), 1e-9)), 4)
