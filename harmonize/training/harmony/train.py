"""`harmonize train` for harmony recipes."""

import dataclasses
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from harmonize import checkpoints
from harmonize.errors import HarmonizeError
from harmonize.harmony.model import HarmonyTransformer
from harmonize.harmony.settings import CHORD_FIT, Decoding, HarmonySettings
from harmonize.harmony.vocabulary import UNKNOWN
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
    if teaching.styles and settings.inputs == "piano_roll":
        raise HarmonizeError("bad_recipe", "a teacher needs pitch_classes or voices inputs")
    recipe.check_all_used(*_TABLES, "finishing")
    pieces, versions = dataset.load(data, settings, run.data)
    split = {name: [piece for piece in pieces if piece.split == name] for name in ("train", "validation", "test")}

    torch.manual_seed(run.seed)
    model = HarmonyTransformer(settings)
    if origin:
        model.load_state_dict({name: torch.from_numpy(origin.tensors[name]) for name in model.state_dict()})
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
        inherited = origin.tensors.get(CHORD_FIT) if origin else None
        decoding, figures = validation.tune(count_chord_fit(split["train"]) if inherited is None else inherited)
    else:
        decoding, figures = Decoding(), {"validation": validate(), "test fold": paper_figures(model, split["test"])}
    config = {"model": dataclasses.asdict(settings), "decoding": dataclasses.asdict(decoding)}
    tensors = {name: tensor.cpu().numpy() for name, tensor in model.state_dict().items()}
    tensors[CHORD_FIT] = config["decoding"].pop(CHORD_FIT)
    return checkpoints.save(run.out, "harmony", config, run.record(versions, figures), tensors)


def _chord_counts(pieces: list[Piece], classes: int) -> np.ndarray:
    """Ticks for which each class is the label."""
    labels = np.concatenate([piece.labels for piece in pieces])
    labels = labels[labels["chord"] != UNKNOWN]
    return np.bincount(labels["chord"], labels["end"] - labels["start"], classes)
