"""`harmonize train` for authorship recipes."""

import dataclasses

import numpy as np
import torch

from harmonize.authorship.line import read_line
from harmonize.authorship.model import MultiplicativeLSTM
from harmonize.authorship.settings import AuthorshipSettings
from harmonize.authorship.task import AuthorshipTask
from harmonize.authorship.tokens import note_tokens
from harmonize.errors import HarmonizeError
from harmonize.store import checkpoints
from harmonize.training.authorship import dataset
from harmonize.training.authorship.calibrating import HeldOut
from harmonize.training.authorship.examples import make_examples
from harmonize.training.authorship.fitting import ClassifierSettings, fit_classifier
from harmonize.training.authorship.language import Windows, train_language_model
from harmonize.training.authorship.paper import fit_paper_classifier, variant_tokens
from harmonize.training.loop import Run, Schedule

# With less time left than the full classifier takes, a rough one still makes the checkpoint usable.
_CLASSIFIER_SECONDS = 600
_ROUGH = {"per_source": 30, "negatives_per_style": 20, "classifier_steps": 100, "folds": 3}


def train_authorship(run: Run) -> checkpoints.Checkpoint:
    recipe = run.recipe
    settings, schedule = recipe.section("model", AuthorshipSettings), recipe.section("training", Schedule)
    fitting = recipe.section("classifier", ClassifierSettings)
    recipe.check_all_used("model", "training", "classifier")
    pieces, versions = dataset.load(run.data)
    if settings.tokens == "paper":
        pieces = [piece for piece in pieces if piece.is_melody]

    torch.manual_seed(run.seed)
    model = MultiplicativeLSTM(settings).to(run.device)
    train_language_model(
        run, model, schedule, _windows(pieces, "train", settings), _windows(pieces, "validation", settings)
    )
    if run.seconds_left < _CLASSIFIER_SECONDS:
        run.stopped_early = True
        fitting = dataclasses.replace(
            fitting, **{name: min(getattr(fitting, name), most) for name, most in _ROUGH.items()}
        )

    rng = np.random.default_rng(run.seed)
    chosen = dataset.sample(pieces, fitting.per_source, rng)
    if settings.tokens == "paper":
        classifier, figures = fit_paper_classifier(model, chosen, run.seed)
    else:
        examples = make_examples(model, chosen, fitting.negatives_per_style, rng)
        classifier = fit_classifier(examples, examples.split == "train", fitting, run.seed)
        classifier, figures = HeldOut(examples, fitting, run.seed).calibrate(classifier)
    return AuthorshipTask(settings, classifier).save(run.out, model, run.record(versions, figures))


def _windows(pieces: list[dataset.Composition], split: str, settings: AuthorshipSettings) -> Windows:
    """The paper's language model reads both classes; ours reads people only, so that its surprise means something."""
    chosen = [piece for piece in pieces if piece.split == split and (piece.human or settings.tokens == "paper")]
    if not chosen:
        raise HarmonizeError("no_data", f"there are too few pieces with enough music to have a {split} split")
    if settings.tokens == "paper":
        sequences = [tokens for piece in chosen for tokens in variant_tokens(piece)]
        return Windows(sequences, np.ones(len(sequences)), settings.window)
    sequences = [note_tokens(read_line(piece.song)) for piece in chosen]
    return Windows(
        sequences, dataset.source_weights(chosen) * np.sqrt([len(tokens) for tokens in sequences]), settings.window
    )
