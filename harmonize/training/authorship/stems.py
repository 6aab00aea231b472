"""A few parts, or a few bars, of pieces for several instruments.

People bring a bass line, a tune or a loop as often as a whole song. The corpus has few of those by people, and a
classifier that has not met them takes them for generated.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from harmonize.authorship.evidence import FEWEST_ONSETS
from harmonize.authorship.line import onset_count, read_line
from harmonize.training.authorship.dataset import Composition, Origin, sample

_PER_SOURCE = 300
_FEWEST_PARTS = 3
_LOOP_SHARE, _LOOP_QUARTERS = 0.2, (16, 16, 32)


def stems(pieces: list[Composition], rng: Generator) -> list[Composition]:
    ensembles = [
        piece
        for piece in pieces
        if piece.origin == Origin.CORPUS and np.count_nonzero(np.bincount(piece.song.notes["part"])) >= _FEWEST_PARTS
    ]
    found = []
    for piece in sample(ensembles, _PER_SOURCE, rng):
        notes = piece.song.notes
        if rng.random() < _LOOP_SHARE:
            quarters = piece.song.timeline.quarters(notes["start"])
            first = rng.choice(quarters) // 4 * 4
            notes = notes[(quarters >= first) & (quarters < first + rng.choice(_LOOP_QUARTERS))]
        else:
            parts, sizes = np.unique(notes["part"], return_counts=True)
            chances = np.sqrt(sizes) / np.sqrt(sizes).sum()
            notes = notes[np.isin(notes["part"], rng.choice(parts, rng.choice([1, 1, 1, 2, 3]), p=chances))]
        song = replace(piece.song, notes=notes)
        if onset_count(read_line(song)) >= FEWEST_ONSETS:
            # A style's stems are weighed against each other, under a name that no folder has.
            found.append(replace(piece, song=song, style=f"{piece.style}/", is_melody=True, origin=Origin.STEM))
    return found
