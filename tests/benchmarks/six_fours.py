"""The classical test figures with cadential six-fours labelled as harmonize names them.

python -m tests.benchmarks.six_fours DATA [WEIGHTS]    (DATA holds `dilemmadata/` and `harmony-test/`)
"""

import sys
from pathlib import Path

import numpy as np

import harmonize
from harmonize.midi.song import load_song
from harmonize.training.harmony.corpora import dilemmadata
from harmonize.training.harmony.labelled_folder import COLUMNS, read_labels, span
from harmonize.training.harmony.metrics import SPAN, Comparison, spans_of


def corrected(midi, source):
    """The test labels, with our import of the corpus wherever it has a six-four and they have its bass as root."""
    song, (score, labels) = load_song(midi.read_bytes()), dilemmadata.read_piece(source)
    scale = song.timeline.ticks_per_beat / score.timeline.ticks_per_beat
    start, end = (
        song.timeline.seconds((labels[name] - score.notes["start"][0]) * scale + song.notes["start"][0])
        for name in ("start", "end")
    )
    given = read_labels(midi)
    edges = np.unique(np.concatenate([given["start"], given["end"], start.round(4)]))
    middles = (edges[:-1] + edges[1:]) / 2
    cut = given[np.searchsorted(given["start"], middles) - 1]
    labelled = (cut["start"] < middles) & (middles < cut["end"])
    cut["start"], cut["end"] = edges[:-1], edges[1:]
    ours = spans_of(labels, start, end)[np.searchsorted(start, middles) - 1]
    six_four = (
        (cut["root"] == ours["bass"]) & (ours["root"] == ours["tonicized"]) & ((cut["root"] - ours["root"]) % 12 == 7)
    )
    for name in ("root", "quality"):
        cut[name][six_four] = ours[name][six_four]
    return cut[labelled], cut[labelled & six_four]


def main(data, weights="bundled"):
    analyzer, pairs = harmonize.Analyzer(weights=weights), {"as given": [], "corrected": [], "six-fours alone": []}
    for midi in sorted(Path(data, "harmony-test", "classical").glob("*.mid")):
        source = Path(data, "dilemmadata", "pitch_arrays", "AN", "test", f"{midi.stem}_joint.tsv")
        chords = analyzer.analyze(midi).chords
        predicted = np.array([span(*(getattr(chord, name) for name in COLUMNS)) for chord in chords], SPAN)
        for found, labels in zip(pairs.values(), (read_labels(midi), *corrected(midi, source)), strict=True):
            found.append((labels, predicted))
    for name, found in pairs.items():
        compared = Comparison(found)
        figures = compared.figures()
        print(
            f"{name:16}{compared.seconds.sum():7.0f} s",
            *(f" {n} {figures[n]}" for n in ("roman", "chord", "change_ratio")),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
