"""The tracker's network over whole songs."""

from collections.abc import Sequence

import numpy as np
import torch

from harmonize.batches import in_batches, padded_length
from harmonize.beats.decoding import BeatScores
from harmonize.beats.model import BeatTracker

# In onsets. A longer song is cut up, and each window sees a margin of its neighbours.
_WINDOW, _MARGIN = 2048, 128
# Convolutions are compiled for each length that they meet, so lengths are rounded up to a multiple of this.
_LENGTH_STEP = 128


@torch.inference_mode()
def score_beats(network: BeatTracker, songs: Sequence[np.ndarray], batch_size: int) -> list[BeatScores]:
    def run(onsets: torch.Tensor) -> np.ndarray:
        out = network(onsets)
        return torch.cat([out.beat[..., None], out.downbeat[..., None], out.period.softmax(-1)], -1).cpu().numpy()

    def gather(rows: Sequence[np.ndarray]) -> list[np.ndarray]:
        length = -(-max(map(len, rows)) // _LENGTH_STEP) * _LENGTH_STEP
        return [padded(rows, padded_length(length, network))]

    places = [(song, start) for song, onsets in enumerate(songs) for start in range(0, len(onsets), _WINDOW)]
    windows = [songs[song][max(start - _MARGIN, 0) : start + _WINDOW + _MARGIN] for song, start in places]
    # A CPU gains nothing from a batch that would repay its padding.
    size = 1 if next(network.parameters()).is_cpu else min(batch_size, 64)
    outputs = (window for batch in in_batches(network, windows, size, gather, run) for window in batch)
    parts: list[list[np.ndarray]] = [[] for _ in songs]
    for (song, start), output in zip(places, outputs, strict=True):
        parts[song].append(output[min(start, _MARGIN) :][: min(_WINDOW, len(songs[song]) - start)])
    return [BeatScores(whole[:, 0], whole[:, 1], whole[:, 2:]) for whole in map(np.concatenate, parts)]


def padded(rows: Sequence[np.ndarray], length: int) -> np.ndarray:
    batch = np.zeros((len(rows), length, *rows[0].shape[1:]), rows[0].dtype)
    for place, row in zip(batch, rows, strict=True):
        place[: len(row)] = row
    return batch
