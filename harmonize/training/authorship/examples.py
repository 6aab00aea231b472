"""The classifier's training set: real pieces, home-made negatives, and variants of both."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from harmonize.authorship.evidence import FEWEST_ONSETS, line_evidence
from harmonize.authorship.inference import summarise
from harmonize.authorship.line import make_line, onset_count, read_line
from harmonize.authorship.model import MultiplicativeLSTM
from harmonize.authorship.tokens import note_tokens
from harmonize.music.song import Song, make_notes
from harmonize.music.timeline import Timeline
from harmonize.progress import tracked
from harmonize.training.authorship.dataset import Composition
from harmonize.training.authorship.language import generate
from harmonize.training.authorship.lead_sheets import with_block_chords
from harmonize.training.authorship.negatives import MAKERS
from harmonize.training.harmony.augmenting import roughen

HOME_MADE = "home-made"
WHOLE, EIGHT_BARS, HUMANISED, EXCERPT = VIEWS = range(4)
_PROMPT_NOTES, _SAMPLED_NOTES, _CHUNK = 16, 768, 64
# The standard deviation of humanised onsets, in quarter notes.
_SCATTER = (0.02, 0.042)
_ACCOMPANIED = 0.2
_TEMPERATURES = (0.6, 1.05)


class Examples:
    def __init__(self, pieces: list[Composition], inputs: np.ndarray) -> None:
        self.inputs = inputs  # (pieces, views, features)
        self.source, self.family, self.style, self.human, self.split = (
            np.array([getattr(piece, name) for piece in pieces])
            for name in ("source", "family", "style", "human", "split")
        )
        self.home_made = np.char.startswith(self.source, HOME_MADE)
        self.generated = ~self.human & ~self.home_made


def make_examples(
    model: MultiplicativeLSTM, pieces: list[Composition], negatives_per_style: int, rng: Generator
) -> Examples:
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
    for style in tracked(sorted(by_style), "Making negatives"):
        models = [
            by_style[style][index]
            for index in rng.integers(len(by_style[style]), size=min(negatives_per_style, 4 * len(by_style[style])))
        ]
        chosen += _negatives(model, models, rng)

    inputs = []
    for first in tracked(range(0, len(chosen), _CHUNK), "Measuring"):
        evidence = [
            line_evidence(line, model.settings)
            for piece in chosen[first : first + _CHUNK]
            for line in _views(piece.song, rng)
        ]
        summaries = summarise(model, [found.windows for found in evidence], batch_size=128)
        inputs += [
            np.concatenate([found.structure, summary]) for found, summary in zip(evidence, summaries, strict=True)
        ]
    return Examples(chosen, np.reshape(inputs, (len(chosen), len(VIEWS), -1)))


def eight_bars(song: Song) -> Song:
    quarters = song.timeline.quarters(song.notes["start"])
    return replace(song, notes=song.notes[quarters < quarters[0] + 32])


def _views(song: Song, rng: Generator) -> list[np.ndarray]:
    """Lines in the order of VIEWS; a cut that leaves too little to judge gives the whole line again."""
    whole = read_line(song)
    length = 16 * np.exp(rng.uniform(np.log(3), np.log(48)))
    first = 16 * rng.integers(max(whole["step"][-1] - length, 0) // 16 + 1)
    part = whole[(whole["step"] >= first) & (whole["step"] < first + length)]
    lines = [
        whole,
        read_line(eight_bars(song)),
        read_line(roughen(song, rng.uniform(*_SCATTER), rng)),
        make_line(part["step"], part["pitch"]),
    ]
    return [line if onset_count(line) >= FEWEST_ONSETS else whole for line in lines]


def _negatives(model: MultiplicativeLSTM, models: list[Composition], rng: Generator) -> Iterator[Composition]:
    """Two in five are the mLSTM's own continuations of a human piece."""
    lines = [read_line(piece.song) for piece in models]
    sampled = max(2 * len(models) // 5, 1)
    prompts = [
        note_tokens(line)[rng.integers(len(line) - _PROMPT_NOTES + 1) :][:_PROMPT_NOTES] for line in lines[:sampled]
    ]
    samples = generate(model, np.stack(prompts), rng.uniform(*_TEMPERATURES, sampled), _SAMPLED_NOTES, rng)
    for index, (piece, line) in enumerate(zip(models, lines, strict=True)):
        maker = "mLSTM" if index < sampled else list(MAKERS)[index % len(MAKERS)]
        made = samples[index][: len(line)] if index < sampled else MAKERS[maker](line, rng)
        if onset_count(made) >= FEWEST_ONSETS:
            song = Song(make_notes(120 * made["step"], 120 * made["step"] + 120, made["pitch"] + 21), Timeline(480))
            # It keeps its model's family, so that holding out a human source holds out its imitations too.
            yield replace(piece, source=f"{HOME_MADE} {maker}, {piece.style}", human=False, song=song)
