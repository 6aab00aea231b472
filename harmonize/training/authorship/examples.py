"""The classifier's training set: real pieces, home-made ones, and views of both."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from harmonize.authorship.classifier import Layout
from harmonize.authorship.evidence import FEWEST_ONSETS, line_evidence
from harmonize.authorship.features import features_of
from harmonize.authorship.inference import summarise
from harmonize.authorship.line import onset_count, read_line
from harmonize.authorship.model import MultiplicativeLSTM
from harmonize.authorship.tokens import note_tokens
from harmonize.music.song import Song, make_notes
from harmonize.music.timeline import Timeline
from harmonize.progress import tracked
from harmonize.training.authorship.chord_loops import chord_loop
from harmonize.training.authorship.dataset import Composition, Origin
from harmonize.training.authorship.language import generate
from harmonize.training.authorship.lead_sheets import with_block_chords
from harmonize.training.authorship.negatives import MAKERS, in_sections
from harmonize.training.authorship.views import VIEWS, views

_PROMPT_NOTES, _SAMPLED_NOTES, _CHUNK = 16, 768, 64
_ACCOMPANIED = 0.2
_TEMPERATURES = (0.65, 1.05)


@dataclass(frozen=True)
class Examples:
    """One row of each array for each piece."""

    layout: Layout
    inputs: np.ndarray  # (pieces, views, features)
    material: np.ndarray  # (pieces, views)
    source: np.ndarray
    family: np.ndarray
    style: np.ndarray
    human: np.ndarray
    split: np.ndarray
    origin: np.ndarray

    def __add__(self, other: Examples) -> Examples:
        columns = (name for name in vars(self) if name != "layout")
        return Examples(self.layout, *(np.concatenate([getattr(self, name), getattr(other, name)]) for name in columns))

    def columns_of(self, names: Collection[str]) -> np.ndarray:
        return np.repeat([name in names for name, _ in self.layout], [width for _, width in self.layout])

    def with_features(self, names: Collection[str]) -> Examples:
        layout = tuple(block for block in self.layout if block[0] in names)
        return replace(self, layout=layout, inputs=self.inputs.compress(self.columns_of(names), -1))

    @property
    def imitation(self) -> np.ndarray:
        return self.origin == Origin.IMITATION

    @property
    def anyones(self) -> np.ndarray:
        return self.origin == Origin.CHORD_LOOP

    @property
    def scripted(self) -> np.ndarray:
        return self.origin == Origin.SCRIPT

    @property
    def people(self) -> np.ndarray:
        """The corpus's human pieces as they are."""
        return self.human & (self.origin == Origin.CORPUS)

    @property
    def generated(self) -> np.ndarray:
        """By the corpus's generators."""
        return ~self.human & (self.origin == Origin.CORPUS)


def make_examples(
    model: MultiplicativeLSTM,
    pieces: list[Composition],
    negatives_per_style: int,
    rng: Generator,
) -> Examples:
    """With every block of features that this kind of model has."""
    features = features_of(model.settings.tokens)
    # In the corpus only generators put chords under a melody, and a lead sheet must not count against anyone.
    chosen = [
        replace(piece, song=with_block_chords(piece.song, rng))
        if piece.is_melody and rng.random() < _ACCOMPANIED
        else piece
        for piece in pieces
    ]
    by_style = defaultdict(list)
    for piece in chosen:
        if piece.human:
            by_style[piece.style].append(piece)
    for _, own in tracked(sorted(by_style.items()), "Making negatives"):
        models = [own[index] for index in rng.integers(len(own), size=min(negatives_per_style, 4 * len(own)))]
        chosen += _imitations(model, models, rng) if models else []
    for index in rng.integers(len(pieces), size=3 * negatives_per_style):
        chosen += _home_made(pieces[index], "chord loops", Origin.CHORD_LOOP, chord_loop(rng))

    inputs, material = [], []
    for first in tracked(range(0, len(chosen), _CHUNK), "Measuring"):
        lines = [line for piece in chosen[first : first + _CHUNK] for line in views(piece.song, rng)]
        evidence = [line_evidence(line, model.settings, features) for line in lines]
        for found, summary in zip(evidence, summarise(model, [one.windows for one in evidence], 64), strict=True):
            blocks = found.measures | summary
            inputs.append(np.concatenate([blocks[name] for name in features]))
            material.append(found.material)
    return Examples(
        tuple((name, len(blocks[name])) for name in features),
        np.reshape(inputs, (len(chosen), len(VIEWS), -1)),
        np.reshape(material, (len(chosen), len(VIEWS))),
        *(
            np.array([getattr(piece, name) for piece in chosen])
            for name in ("source", "family", "style", "human", "split", "origin")
        ),
    )


def _imitations(model: MultiplicativeLSTM, models: list[Composition], rng: Generator) -> Iterator[Composition]:
    """Half are the mLSTM's own continuations of a human piece, and a third of those are laid out in sections."""
    lines = [read_line(piece.song) for piece in models]
    sampled = max(len(models) // 2, 1)
    starts = [rng.integers(len(line) - _PROMPT_NOTES + 1) for line in lines[:sampled]]
    prompts = [note_tokens(line)[start:][:_PROMPT_NOTES] for line, start in zip(lines, starts, strict=False)]
    samples = generate(model, np.stack(prompts), rng.uniform(*_TEMPERATURES, sampled), _SAMPLED_NOTES, rng)
    for index, (piece, line) in enumerate(zip(models, lines, strict=True)):
        if index >= sampled:
            maker = list(MAKERS)[index % len(MAKERS)]
            made = MAKERS[maker](line, rng)
        elif index % 3 == 2:
            maker, made = "mLSTM in sections", in_sections(samples[index], rng)[: len(line)]
        else:
            maker, made = "mLSTM", samples[index][: len(line)]
        yield from _home_made(piece, maker, Origin.IMITATION, made)


def _home_made(model: Composition, maker: str, origin: Origin, line: np.ndarray) -> Iterator[Composition]:
    """It keeps its model's family, so that holding out a human source holds out its imitations too."""
    if onset_count(line) >= FEWEST_ONSETS:
        song = Song(make_notes(120 * line["step"], 120 * line["step"] + 120, line["pitch"] + 21), Timeline(480))
        yield replace(model, source=maker, human=False, song=song, origin=origin)
