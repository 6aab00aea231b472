"""`harmonize train` for authorship recipes."""

import numpy as np
import torch

from harmonize.authorship.line import read_line
from harmonize.authorship.model import MultiplicativeLSTM
from harmonize.authorship.settings import AuthorshipSettings
from harmonize.authorship.tokens import note_tokens
from harmonize.training.authorship import dataset
from harmonize.training.authorship.language import Windows, train_language_model
from harmonize.training.loop import Run, Schedule


def human_windows(pieces: list[dataset.Piece], split: str, length: int) -> Windows:
    chosen = [piece for piece in pieces if piece.human and piece.split == split]
    sequences = [note_tokens(read_line(piece.song)) for piece in chosen]
    return Windows(sequences, dataset.source_weights(chosen) * np.sqrt([len(tokens) for tokens in sequences]), length)


def train_authorship(run: Run):
    recipe = run.recipe
    settings, schedule = recipe.section("model", AuthorshipSettings), recipe.section("training", Schedule)
    pieces, versions = dataset.load(run.data)
    torch.manual_seed(run.seed)
    model = MultiplicativeLSTM(settings).to(run.device)
    train_language_model(
        run, model, schedule, *(human_windows(pieces, split, settings.window) for split in ("train", "validation"))
    )
    return model, pieces
