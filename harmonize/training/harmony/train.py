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
from harmonize.harmony.vocabulary import CHORDS, UNKNOWN
from harmonize.pipeline.memory import keep_freed_memory
from harmonize.pipeline.networks import load_network
from harmonize.progress import log
from harmonize.store import checkpoints
from harmonize.task import Hints
from harmonize.training.feeding import Feed, spare_workers
from harmonize.training.harmony import dataset
from harmonize.training.harmony.chord_fit import count_chord_fit
from harmonize.training.harmony.losses import HarmonyLoss, LossSettings
from harmonize.training.harmony.paper_metrics import paper_figures
from harmonize.training.harmony.pieces import Piece
from harmonize.training.harmony.sampling import HarmonyData, Mixes, Sampler, style_named
from harmonize.training.harmony.teacher import Teacher, Teaching
from harmonize.training.harmony.tuning import tune, usual_decoding
from harmonize.training.harmony.validation import Validation
from harmonize.training.loop import Run, Schedule, fit
from harmonize.training.recipes import Recipe

_TABLES = ("model", "data", "loss", "teacher", "training")


@dataclasses.dataclass(frozen=True)
class Finishing:
    """A second stage at a lower rate. A mix that it does not give is the first stage's."""

    step_share: float = 0.0
    rate_share: float = 0.15
    mix: dict[str, float] = dataclasses.field(default_factory=dict)
    short_mix: dict[str, float] = dataclasses.field(default_factory=dict)


def train_harmony(run: Run) -> checkpoints.Checkpoint:
    recipe = run.recipe
    data = recipe.section("data", HarmonyData)
    origin = checkpoints.load(data.start_from, "harmony") if data.start_from else None
    began = _starting_point(recipe, origin)
    settings = began.settings
    loss_settings, schedule = recipe.section("loss", LossSettings), recipe.section("training", Schedule)
    teaching, finishing = recipe.section("teacher", Teaching), recipe.section("finishing", Finishing)
    if teaching.styles and settings.reads_piano_roll:
        raise HarmonizeError("bad_recipe", "a teacher needs inputs by pitch class")
    recipe.check_all_used(*_TABLES, "finishing")
    pieces, progressions, versions = dataset.load(data, settings, run.data)
    run.data_versions = versions | ({"started from": origin.id} if origin else {})
    split = {name: [piece for piece in pieces if piece.split == name] for name in ("train", "validation", "test")}
    sampler = Sampler(split["train"], progressions, data, settings)
    mixes = sampler.mixes(data.mix, data.short_mix)
    finishing_mixes = sampler.mixes(finishing.mix or data.mix, finishing.short_mix or data.short_mix)
    teaching = dataclasses.replace(teaching, styles=[style_named(name, sampler.present) for name in teaching.styles])

    keep_freed_memory()
    torch.manual_seed(run.seed)
    model = load_network(began, origin) if origin else began.network()
    assert isinstance(model, HarmonyTransformer)
    model.to(run.device)
    teacher = Teacher(model, teaching).to(run.device) if teaching.styles else None
    loss = HarmonyLoss(
        loss_settings, _chord_counts(split["train"], max(settings.chord_classes, len(CHORDS))), run.device
    )

    validation = None if settings.vocabulary == "functions" else Validation(model, split["validation"])
    decoding = began.decoding
    if validation and not origin:
        decoding = usual_decoding(count_chord_fit([piece for piece in split["train"] if piece.style != "charts"]))
    validate = (
        partial(validation.headline, decoding) if validation else partial(paper_figures, model, split["validation"])
    )
    before = validation.figures(began.decoding) if validation and origin else None

    def train_stage(name: str, stage: Schedule, mixes: Mixes, tables: tuple[str, ...]) -> None:
        draw = partial(sampler.draw, mixes, stage.batch)
        feed = Feed(draw, (run.seed, len(run.steps) + 1), stage.steps, run.device, spare_workers(run.device))

        def batch_loss(step: int, _: np.random.Generator) -> Tensor:
            styles, (frames, *labels) = feed(step)
            frames, lesson = teacher.prepare(frames, styles) if teacher else (frames, None)
            return loss(model(frames), labels, step / stage.steps, lesson)

        fit(run, name, teacher or model, stage, batch_loss, validate, tables)

    train_stage("harmony", schedule, mixes, _TABLES)
    if (steps := round(schedule.steps * finishing.step_share)) and not run.stopped_early:
        rate = schedule.learning_rate * finishing.rate_share
        stage = dataclasses.replace(schedule, steps=steps, learning_rate=rate, warmup_steps=steps // 50)
        train_stage("harmony-finishing", stage, finishing_mixes, (*_TABLES, "finishing"))

    # A few pieces of one's own could only spoil the decoding that was fitted on hundreds.
    if validation and not origin:
        decoding = tune(validation, decoding)
    figures = (
        validation.figures(decoding)
        if validation
        else {"validation": validate(), "test fold": paper_figures(model, split["test"])}
    )
    if before:
        _show_change(before, figures)
    return HarmonyTask(settings, decoding).save(run.out, model, run.record(run.data_versions, figures))


def _starting_point(recipe: Recipe, origin: checkpoints.Checkpoint | None) -> HarmonyTask:
    if not origin:
        settings = recipe.section("model", HarmonySettings)
        if settings.vocabulary == "absolute" and not settings.share_transpositions:
            raise HarmonizeError("bad_recipe", "the absolute vocabulary is trained with share_transpositions = true")
        return HarmonyTask(settings, Decoding())
    with origin.interpreted():
        began = HarmonyTask.load(origin, Hints())
    recipe.values["model"] = origin.config["model"]
    settings = recipe.section("model", HarmonySettings)
    if changed := [
        name for name, value in vars(settings).items() if name != "dropout" and value != vars(began.settings)[name]
    ]:
        raise HarmonizeError("bad_recipe", f"{changed[0]} cannot change when training starts from a checkpoint")
    return dataclasses.replace(began, settings=settings)


def _show_change(before: dict[str, Any], after: dict[str, Any]) -> None:
    for name, figures in after.items():
        shown = [figure for figure in ("key", "chord", "roman", "calibration_error") if figures[figure] is not None]
        changes = ", ".join(f"{figure} {before[name][figure]} -> {figures[figure]}" for figure in shown)
        log(f"Before and after, on {figures['files']} held-out pieces of {name}: {changes}")


def _chord_counts(pieces: list[Piece], classes: int) -> np.ndarray:
    """Ticks for which each class is the label."""
    labels = np.concatenate([piece.labels for piece in pieces])
    labels = labels[labels["chord"] != UNKNOWN]
    return np.bincount(labels["chord"], labels["end"] - labels["start"], classes)
