"""`harmonize train` for harmony recipes."""

import dataclasses
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from harmonize.errors import HarmonizeError
from harmonize.harmony.model import HarmonyTransformer
from harmonize.harmony.settings import Decoding, HarmonySettings
from harmonize.harmony.task import HarmonyTask
from harmonize.harmony.vocabulary import UNKNOWN
from harmonize.pipeline.networks import load_network
from harmonize.store import checkpoints
from harmonize.task import Hints
from harmonize.training.harmony import dataset
from harmonize.training.harmony.chord_fit import count_chord_fit
from harmonize.training.harmony.losses import HarmonyLoss, LossSettings
from harmonize.training.harmony.paper_metrics import paper_figures
from harmonize.training.harmony.pieces import Piece
from harmonize.training.harmony.sampling import HarmonyData, Sampler
from harmonize.training.harmony.teacher import Teacher, Teaching
from harmonize.training.harmony.validation import Validation
from harmonize.training.loop import Run, Schedule, fit

_TABLES = ("model", "data", "loss", "teacher", "training")


@dataclasses.dataclass(frozen=True)
class Finishing:
    """A short second stage, at a lower rate and with a mix of its own."""

    step_share: float = 0.0
    rate_share: float = 0.15
    mix: dict[str, float] = dataclasses.field(default_factory=dict)


def train_harmony(run: Run) -> checkpoints.Checkpoint:
    recipe = run.recipe
    data = recipe.section("data", HarmonyData)
    origin = checkpoints.load(data.start_from, "harmony") if data.start_from else None
    if origin:
        recipe.values["model"] = origin.config["model"]
    settings = recipe.section("model", HarmonySettings)
    loss_settings, schedule = recipe.section("loss", LossSettings), recipe.section("training", Schedule)
    teaching, finishing = recipe.section("teacher", Teaching), recipe.section("finishing", Finishing)
    if teaching.styles and settings.reads_piano_roll:
        raise HarmonizeError("bad_recipe", "a teacher needs pitch_classes or voices inputs")
    if settings.vocabulary == "absolute" and not settings.share_transpositions:
        raise HarmonizeError("bad_recipe", "the absolute vocabulary is trained with share_transpositions = true")
    recipe.check_all_used(*_TABLES, "finishing")
    pieces, versions = dataset.load(data, settings, run.data)
    split = {name: [piece for piece in pieces if piece.split == name] for name in ("train", "validation", "test")}

    torch.manual_seed(run.seed)
    began = HarmonyTask.load(origin, Hints()) if origin else HarmonyTask(settings, Decoding())
    model = load_network(began, origin) if origin else began.network()
    assert isinstance(model, HarmonyTransformer)
    if origin:
        versions["started from"] = origin.id
    model.to(run.device)
    teacher = Teacher(model, teaching).to(run.device) if teaching.styles else None
    loss = HarmonyLoss(loss_settings, _chord_counts(split["train"], settings.chord_classes), run.device)

    validation = None if settings.vocabulary == "functions" else Validation(model, split["validation"])
    validate = validation.headline if validation else partial(paper_figures, model, split["validation"])

    def train_stage(name: str, stage: Schedule, mix: dict[str, float], tables: tuple[str, ...]) -> None:
        sampler = Sampler(split["train"], dataclasses.replace(data, mix=mix), settings)

        def batch_loss(step: int, rng: np.random.Generator) -> Tensor:
            styles = sampler.draw_styles(stage.batch, rng)
            frames, *labels = (torch.from_numpy(part).to(run.device) for part in sampler.batch(styles, rng))
            frames, lesson = teacher.prepare(frames, styles) if teacher else (frames, None)
            return loss(model(frames), labels, step / stage.steps, lesson)

        fit(run, name, teacher or model, stage, batch_loss, validate, tables)

    train_stage("harmony", schedule, data.mix, _TABLES)
    if (steps := round(schedule.steps * finishing.step_share)) and not run.stopped_early:
        rate = schedule.learning_rate * finishing.rate_share
        stage = dataclasses.replace(schedule, steps=steps, learning_rate=rate, warmup_steps=steps // 50)
        train_stage("harmony-finishing", stage, finishing.mix or data.mix, (*_TABLES, "finishing"))

    figures: dict[str, Any]
    if validation:
        inherited = began.decoding.chord_fit
        decoding, figures = validation.tune(count_chord_fit(split["train"]) if inherited is None else inherited)
    else:
        decoding, figures = Decoding(), {"validation": validate(), "test fold": paper_figures(model, split["test"])}
    return HarmonyTask(settings, decoding).save(run.out, model, run.record(versions, figures))


def _chord_counts(pieces: list[Piece], classes: int) -> np.ndarray:
    """Ticks for which each class is the label."""
    labels = np.concatenate([piece.labels for piece in pieces])
    labels = labels[labels["chord"] != UNKNOWN]
    return np.bincount(labels["chord"], labels["end"] - labels["start"], classes)
