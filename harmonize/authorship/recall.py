"""What a listener with a perfect memory expects next: the note that followed when the latest notes were last heard.

The mLSTM reads a short window, and this is how it knows the rest of the piece.
"""

import numpy as np

# A match is as long as the greatest of these that it reaches, and its strength is that one's place, from 1.
MATCH_LENGTHS = (1, 2, 4, 8, 16, 32, 64)
_STRENGTHS = np.arange(1, len(MATCH_LENGTHS) + 1)[:, None]
_MIX = np.uint64(0x9E3779B97F4A7C15)


def recall(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each word, where its strongest and then latest earlier match ends, and the strength; 0 for none."""
    count = len(words)
    runs = np.empty((len(MATCH_LENGTHS), count), np.uint64)
    runs[0] = (words.astype(np.uint64) + np.uint64(1)) * _MIX
    for row, half in enumerate(MATCH_LENGTHS[:-1]):
        runs[row + 1] = (runs[row] ^ runs[row] >> np.uint64(31)) * _MIX
        runs[row + 1, half:] += runs[row, :-half]
    # A run's hash sits above its position in one number, so a sort puts each run after its previous occurrence.
    shift = np.uint64(count.bit_length())
    keys = np.sort((runs ^ runs >> np.uint64(29)) * _MIX >> shift << shift | np.arange(count, dtype=np.uint64), 1)
    hashes = keys >> shift
    positions = (keys ^ hashes << shift).astype(np.int64)
    # Strength times `count` plus the earlier place, so that the greatest is the strongest.
    matches = np.zeros(count, np.int64)
    found = (hashes[:, 1:] == hashes[:, :-1]) * (positions[:, :-1] + count * _STRENGTHS)
    np.maximum.at(matches, positions[:, 1:].ravel(), found.ravel())
    strength = matches // count
    return matches - count * strength, strength
