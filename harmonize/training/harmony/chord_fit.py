"""How well each chord goes with each key and tonicized tonic, counted from labelled pieces."""

import numpy as np

from harmonize.harmony.vocabulary import CHORDS, FORMS, KEY_MINOR, KEY_TONIC, TODAY, UNKNOWN
from harmonize.training.harmony.pieces import Piece


def count_chord_fit(pieces: list[Piece]) -> np.ndarray:
    """How many times more often a chord is found there than chance would have it; near 1 where data are few."""
    labels = np.concatenate([piece.labels for piece in pieces])
    key, tonicized, chord = columns = np.stack([labels[name] for name in ("key", "tonicized", "chord")]).astype(
        np.int64
    )
    cells = np.stack([KEY_MINOR[key], (tonicized - KEY_TONIC[key]) % 12, TODAY.from_tonic(chord, key)])
    counts = np.zeros((2, 12, len(CHORDS)))
    np.add.at(counts, tuple(cells[:, (columns != UNKNOWN).all(0)]), 1)
    form_shares = counts.reshape(-1, len(FORMS)).sum(0) / max(counts.sum(), 1)
    expected = counts.sum(2, keepdims=True) * np.tile(form_shares, 12) / 12
    return ((counts + 1) / (expected + 1)).astype(np.float32)
