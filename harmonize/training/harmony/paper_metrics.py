"""The paper's figures: each frame's best class, in windows side by side, with no decoding."""

import numpy as np
import torch

from harmonize.harmony.frames import frame_song
from harmonize.harmony.functions import FUNCTIONS
from harmonize.harmony.model import HarmonyTransformer
from harmonize.harmony.vocabulary import UNKNOWN
from harmonize.training.harmony.pieces import Piece
from harmonize.training.harmony.sampling import Batch, cut_window

_TONIC_TRIADS = [FUNCTIONS.index(("1", "1", kind, 0)) for kind in ("maj", "min")]


@torch.no_grad()
def paper_figures(model: HarmonyTransformer, pieces: list[Piece]) -> dict[str, float]:
    settings, device = model.settings, next(model.parameters()).device
    truths, guesses = [], []
    for piece in pieces:
        frames = frame_song(piece.song, settings.features)
        for first in range(0, len(frames.grid), settings.window_frames):
            window = cut_window(frames.inputs, frames.grid.edges, piece.labels, first, settings.window_frames, settings)
            logits = model(torch.from_numpy(window.frames[None]).to(device))
            truths.append(window._replace(frames=np.empty(0), tones_weight=np.empty(0)))
            guesses.append(
                [part[0].cpu().numpy() for part in (logits.change > 0, logits.chord.argmax(2), logits.key.argmax(2))]
            )
    truth = Batch(*map(np.concatenate, zip(*truths, strict=True)))
    change, function, key = map(np.concatenate, zip(*guesses, strict=True))

    known = truth.chord != UNKNOWN
    right, classes = (function == truth.chord)[known], np.unique(truth.chord[known], return_inverse=True)[1]
    change, changes = change[truth.change != UNKNOWN], truth.change[truth.change != UNKNOWN] == 1
    figures = {
        "key": (key == truth.key)[truth.key != UNKNOWN].mean(),
        "function": right.mean(),
        "change": (change == changes).mean(),
        "change_f1": 2 * (change & changes).sum() / (change.sum() + changes.sum()),
        "function_macro": (np.bincount(classes, right) / np.bincount(classes)).mean(),
        "tonic_share": np.isin(function[known], _TONIC_TRIADS).mean(),
        "true_tonic_share": np.isin(truth.chord[known], _TONIC_TRIADS).mean(),
    }
    return {name: round(float(value), 4) for name, value in figures.items()}
