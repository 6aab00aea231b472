"""`harmonize train` for authorship recipes."""

import dataclasses
from functools import partial
from typing import Any

import numpy as np
import torch

from harmonize.authorship.features import features_of
from harmonize.authorship.line import read_line
from harmonize.authorship.model import make_network
from harmonize.authorship.settings import AuthorshipSettings
from harmonize.authorship.task import AuthorshipTask
from harmonize.authorship.tokens import line_tokens
from harmonize.errors import HarmonizeError
from harmonize.store import checkpoints
from harmonize.training.authorship import dataset
from harmonize.training.authorship.calibrating import calibrated_classifier
from harmonize.training.authorship.fitting import ClassifierSettings, Fitter
from harmonize.training.authorship.kept_examples import kept_examples
from harmonize.training.authorship.language import Windows, train_language_model
from harmonize.training.authorship.paper import fit_paper_classifier, variant_tokens
from harmonize.training.authorship.stems import stems
from harmonize.training.loop import Run, Schedule

# With less time left than the full classifier takes, a rough one still makes the checkpoint usable.
_CLASSIFIER_SECONDS = 600
_SMALL_SOURCE_NOTES = 200_000
_ROUGH = {"per_source": 30, "negatives_per_style": 20, "classifier_steps": 100, "folds": 3}


def train_authorship(run: Run) -> checkpoints.Checkpoint:
    recipe = run.recipe
    settings, schedule = recipe.section("model", AuthorshipSettings), recipe.section("training", Schedule)
    fitting = recipe.section("classifier", ClassifierSettings)
    recipe.check_all_used("model", "training", "classifier")
    if unknown := set(fitting.features) - set(known := features_of(settings.tokens)):
        raise HarmonizeError("bad_recipe", f"[classifier] has no feature {min(unknown)!r}; it has {', '.join(known)}")
    pieces, versions = dataset.load(run.data)
    run.data_versions = versions
    if settings.tokens == "paper":
        pieces = [piece for piece in pieces if piece.is_melody]

    torch.manual_seed(run.seed)
    model = make_network(settings).to(run.device)
    train_language_model(
        run, model, schedule, _windows(pieces, "train", settings), _windows(pieces, "validation", settings)
    )
    if run.seconds_left < _CLASSIFIER_SECONDS:
        run.stopped_early = True
        rough: dict[str, Any] = {name: min(getattr(fitting, name), most) for name, most in _ROUGH.items()}
        fitting = dataclasses.replace(fitting, **rough)

    chosen = dataset.sample(pieces, fitting.per_source, np.random.default_rng(run.seed))
    if settings.tokens == "paper":
        classifier, figures = fit_paper_classifier(model, chosen, run.seed)
    else:
        measure = partial(kept_examples, model=model, negatives_per_style=fitting.negatives_per_style, seed=run.seed)
        examples = measure(run.state_path("authorship-examples"), pieces=chosen)
        if parts := stems(chosen, np.random.default_rng(run.seed)):
            examples += measure(run.state_path("authorship-stems"), pieces=parts)
        fitter = Fitter(examples.with_features(fitting.features or features_of(settings.tokens)), fitting, run.seed)
        classifier, figures = calibrated_classifier(fitter)
    return AuthorshipTask(settings, classifier).save(run.out, model, run.record(versions, figures))


def _windows(pieces: list[dataset.Composition], split: str, settings: AuthorshipSettings) -> Windows:
    """The paper's language model reads both classes; ours reads people only, so that its surprise means something."""
    chosen = [piece for piece in pieces if piece.split == split and (piece.human or settings.tokens == "paper")]
    if not chosen:
        raise HarmonizeError("no_data", f"there are too few pieces with enough music to have a {split} split")
    if settings.tokens == "paper":
        sequences = [tokens for piece in chosen for tokens in variant_tokens(piece)]
        return Windows(sequences, np.ones(len(sequences)), settings.window)
    sequences = [line_tokens(read_line(piece.song), settings.tokens) for piece in chosen]
    lengths = np.array([len(tokens) for tokens in sequences])
    source = np.unique([piece.source for piece in chosen], return_inverse=True)[1]
    # A source counts as the root of its notes, but a small one is not read so often that it is learned by heart.
    source_notes = np.maximum(np.bincount(source, lengths), _SMALL_SOURCE_NOTES)
    return Windows(sequences, lengths / np.sqrt(source_notes[source]), settings.window)
