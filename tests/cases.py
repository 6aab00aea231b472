"""The short pieces of data/cases (model-composed and model-labelled), and whether an analysis gets one right."""

import csv
import itertools

from harmonize.theory.pitch import pitch_class
from harmonize.theory.symbol_reading import read_symbol
from tests.builders import ROOT

CASES = ROOT / "tests" / "data" / "cases"
ROWS = {row["file"]: row for row in csv.DictReader((CASES / "expected.csv").read_text().splitlines())}


def at_level(text, level):
    symbol = read_symbol(text)
    if level == "exact":
        return symbol.root, frozenset(map(pitch_class, symbol.tones)), pitch_class(symbol.bass)
    return pitch_class(symbol.root), level == "basic" and symbol.kind


def chords_match(found, expected, level):
    """In order, with repeats merged. Of more than twelve changes, nine in ten must match."""
    heard = [chord for chord, _ in itertools.groupby(at_level(text, level) for text in found)]
    wanted = [
        options
        for options, _ in itertools.groupby({at_level(text, level) for text in word.split("|")} for word in expected)
    ]
    distances = list(range(len(heard) + 1))
    for row, options in enumerate(wanted, 1):
        above, distances = distances, [row]
        for column, chord in enumerate(heard):
            distances.append(min(above[column] + (chord not in options), above[column + 1] + 1, distances[-1] + 1))
    return distances[-1] <= (len(wanted) // 10 if len(wanted) > 12 else 0)


def is_right(result, row):
    return (
        result.key in row["key"].split(" or ")
        and (result.mode or "") == row["mode"]
        and chords_match([chord.symbol for chord in result.chords], row["chords"].split(), row["level"])
    )
