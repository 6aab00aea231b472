"""`harmonize train` for authorship recipes."""

import dataclasses
from functools import partial
from typing import Any

import numpy as np
import torch

from harmonize.authorship.features import features_of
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
from harmonize.training.authorship.views import VIEW_WEIGHTS, VIEWS, WHOLE, views
from harmonize.training.loop import Run, Schedule

# With less time left than the full classifier takes, a rough one still makes the checkpoint usable.
_CLASSIFIER_SECONDS = 600
_SMALL_SOURCE_NOTES = 200_000
_ROUGH = {
    "per_source": 30,
    "negatives_per_style": 20,
    "classifier_steps": 100,
    "members": 1,
    "recogniser_steps": 0,
    "folds": 3,
}


def train_authorship(run: Run) -> checkpoints.Checkpoint:
    recipe = run.recipe
    settings, schedule = recipe.section("model", AuthorshipSettings), recipe.section("training", Schedule)
    fitting = recipe.section("classifier", ClassifierSettings)
    recipe.check_all_used("model", "training", "classifier")
    if unknown := set(fitting.features) - set(known := features_of(settings.tokens)):
        raise HarmonizeError("bad_recipe", f"[classifier] has no feature {min(unknown)!r}; it has {', '.join(known)}")
    pieces, versions = dataset.load(run.data)
    run.data_versions = versions
    wants_jazz = fitting.played_jazz and not dataset.is_own(run.data)
    jazz, jazz_version = dataset.load_played_jazz(run.data) if wants_jazz else ([], {})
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
        if jazz:
            examples += measure(run.state_path("authorship-jazz"), pieces=jazz, negatives_per_style=0)
        examples = examples.with_features(fitting.features or features_of(settings.tokens))
        lookalikes = {piece.source: piece.recognised_against for piece in chosen if piece.recognised_against}
        classifier, figures = calibrated_classifier(Fitter(examples, fitting, run.seed, lookalikes))
    return AuthorshipTask(settings, classifier).save(run.out, model, run.record(versions | jazz_version, figures))


def _windows(pieces: list[dataset.Composition], split: str, settings: AuthorshipSettings) -> Windows:
    """The paper's language model reads both classes; ours reads people only, so that its surprise means something."""
    chosen = [piece for piece in pieces if piece.split == split and (piece.human or settings.tokens == "paper")]
    if not chosen:
        raise HarmonizeError("no_data", f"there are too few pieces with enough music to have a {split} split")
    if settings.tokens == "paper":
        sequences = [tokens for piece in chosen for tokens in variant_tokens(piece)]
        return Windows(sequences, np.ones(len(sequences)), settings.window)
    rng = np.random.default_rng(0)
    chosen += stems(chosen, rng)
    # It reads each piece in every way that the classifier is shown it, which also keeps it from learning them by heart.
    sequences = [line_tokens(line, settings.tokens) for piece in chosen for line in views(piece.song, rng)]
    lengths = np.array([len(tokens) for tokens in sequences[WHOLE :: len(VIEWS)]])
    source = np.unique([piece.source for piece in chosen], return_inverse=True)[1]
    # A source counts as the root of its notes, but a small one is not read too often.
    source_notes = np.maximum(np.bincount(source, lengths), _SMALL_SOURCE_NOTES)
    return Windows(sequences, np.outer(lengths / np.sqrt(source_notes[source]), VIEW_WEIGHTS).ravel(), settings.window)
