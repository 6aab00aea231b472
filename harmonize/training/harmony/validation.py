"""Held-out pieces, scored through the product's own labelling."""

from typing import Any

import numpy as np

from harmonize.evaluation.harmony_metrics import SPAN, Comparison, Pair, chord_bits, spans_of_chords
from harmonize.findings import Findings
from harmonize.harmony.frames import frame_song
from harmonize.harmony.inference import score_harmony
from harmonize.harmony.model import HarmonyTransformer
from harmonize.harmony.scores import HarmonyScores
from harmonize.harmony.settings import Decoding
from harmonize.harmony.task import HarmonyTask
from harmonize.harmony.tonality import home_key
from harmonize.harmony.vocabulary import KEY_TONIC, UNKNOWN
from harmonize.music.pulse import file_pulse
from harmonize.theory.kinds import QUALITIES
from harmonize.training.harmony.pieces import OWN, Piece, chords_of

_HEADLINE = {
    "classical": ("roman", "key"),
    "rock": ("chord", "tonic"),
    "karaoke": ("chord", "tones", "extended"),
    "jazz": ("thirds",),
    "charts": ("tones", "extended", "home"),
}
# Our rules, and no corpus, give these their applied chords.
_WITHOUT_NUMERALS = ("rock", "jazz", "charts")


class Validation:
    def __init__(self, model: HarmonyTransformer, pieces: list[Piece]) -> None:
        self.model, self.pieces = model, pieces
        self.frames = [frame_song(piece.song, model.settings.features) for piece in pieces]
        self.truths = list(map(_truth, pieces))

    @property
    def home_keys(self) -> list[int]:
        keyed = [truth[truth["key"] != UNKNOWN] for truth in self.truths]
        return [home_key(truth["key"], truth["end"] - truth["start"]) if len(truth) else UNKNOWN for truth in keyed]

    def scores(self) -> list[HarmonyScores]:
        return score_harmony(self.model.eval(), [frames.inputs for frames in self.frames], batch_size=8)

    def findings(self, scores: list[HarmonyScores], decoding: Decoding) -> list[Findings]:
        task = HarmonyTask(self.model.settings, decoding)
        return [
            task.finish(Findings(file_pulse(piece.song)), piece.song, frames, found)
            for piece, frames, found in zip(self.pieces, self.frames, scores, strict=True)
        ]

    def compare(self, findings: list[Findings]) -> dict[str, Comparison]:
        """By style."""
        pairs: dict[str, list[Pair]] = {}
        for piece, truth, found in zip(self.pieces, self.truths, findings, strict=True):
            guess = spans_of_chords(found.chords, piece.song.timeline.seconds)
            pairs.setdefault(piece.style, []).append(
                Pair(truth, guess, found.key.pitch_class if found.key else UNKNOWN)
            )
        return {style: Comparison(found) for style, found in pairs.items()}

    def figures(self, decoding: Decoding) -> dict[str, Any]:
        compared = self.compare(self.findings(self.scores(), decoding))
        return {style.removeprefix(OWN): comparison.figures() for style, comparison in compared.items()}

    def headline(self, decoding: Decoding) -> dict[str, float]:
        compared = self.compare(self.findings(self.scores(), decoding))
        figures = {style: comparison.figures() for style, comparison in compared.items()}
        return {
            f"{style.removeprefix(OWN)}_{name}": found[name]
            for style, found in figures.items()
            for name in _HEADLINE.get(style, ("roman", "key", "chord"))
            if found[name] is not None
        }


def _truth(piece: Piece) -> np.ndarray:
    labels, seconds = piece.labels[piece.labels["chord"] != UNKNOWN], piece.song.timeline.seconds
    spans = np.zeros(len(labels), SPAN)
    spans["start"], spans["end"], spans["key"] = seconds(labels["start"]), seconds(labels["end"]), labels["key"]
    spans["tonic"] = np.where(labels["key"] == UNKNOWN, UNKNOWN, KEY_TONIC[labels["key"]])
    spans["tonicized"] = UNKNOWN if piece.style in _WITHOUT_NUMERALS else labels["tonicized"]
    spans[["root", "quality", "bass", "tones"]] = [
        (chord.root, QUALITIES.index(chord.quality), chord.bass, chord_bits(chord.quality, chord.extensions))
        for chord in filter(None, chords_of(labels))
    ]
    return spans
