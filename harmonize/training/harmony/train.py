"""`harmonize train` for harmony recipes."""

import dataclasses
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from harmonize import checkpoints
from harmonize.harmony.model import HarmonyTransformer
from harmonize.harmony.settings import Decoding, HarmonySettings
from harmonize.harmony.vocabulary import UNKNOWN
from harmonize.training.harmony import dataset
from harmonize.training.harmony.losses import HarmonyLoss, LossSettings
from harmonize.training.harmony.paper_metrics import paper_figures
from harmonize.training.harmony.pieces import Piece
from harmonize.training.harmony.sampling import HarmonyData, Sampler
from harmonize.training.harmony.validation import Validation
from harmonize.training.loop import Run, Schedule, fit

_TABLES = ("model", "data", "loss", "training")


def train_harmony(run: Run) -> checkpoints.Checkpoint:
    recipe = run.recipe
    data = recipe.section("data", HarmonyData)
    origin = checkpoints.load(data.start_from, "harmony") if data.start_from else None
    if origin:
        recipe.values["model"] = origin.config["model"]
    settings = recipe.section("model", HarmonySettings)
    loss_settings, schedule = recipe.section("loss", LossSettings), recipe.section("training", Schedule)
    recipe.check_all_used(*_TABLES)
    pieces, versions = dataset.load(data, settings, run.data)
    split = {name: [piece for piece in pieces if piece.split == name] for name in ("train", "validation", "test")}

    torch.manual_seed(run.seed)
    model = HarmonyTransformer(settings)
    if origin:
        model.load_state_dict({name: torch.from_numpy(tensor) for name, tensor in origin.tensors.items()})
        versions["started from"] = origin.id
    model.to(run.device)
    sampler = Sampler(split["train"], data, settings)
    loss = HarmonyLoss(loss_settings, _chord_counts(split["train"], settings.chord_classes), run.device)

    def batch_loss(step: int, rng: np.random.Generator) -> Tensor:
        frames, change, chord, key, tonicized = (
            torch.from_numpy(part).to(run.device) for part in sampler.batch(schedule.batch, rng)
        )
        return loss(model(frames), change, chord, key, tonicized, step / schedule.steps)

    figures: dict[str, Any]
    if settings.vocabulary == "functions":
        fit(run, "harmony", model, schedule, batch_loss, partial(paper_figures, model, split["validation"]), _TABLES)
        decoding = Decoding()
        figures = {
            "validation": paper_figures(model, split["validation"]),
            "test fold": paper_figures(model, split["test"]),
        }
    else:
        validation = Validation(model, split["validation"])
        fit(run, "harmony", model, schedule, batch_loss, validation.headline, _TABLES)
        decoding, figures = validation.tune()
    config = {"model": dataclasses.asdict(settings), "decoding": dataclasses.asdict(decoding)}
    tensors = {name: tensor.cpu().numpy() for name, tensor in model.state_dict().items()}
    return checkpoints.save(run.out, "harmony", config, run.record(versions, figures), tensors)


def _chord_counts(pieces: list[Piece], classes: int) -> np.ndarray:
    """Ticks for which each class is the label."""
    labels = np.concatenate([piece.labels for piece in pieces])
    labels = labels[labels["chord"] != UNKNOWN]
    return np.bincount(labels["chord"], labels["end"] - labels["start"], classes)
