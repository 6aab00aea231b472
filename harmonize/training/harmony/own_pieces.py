"""A user's own labelled folder as pieces to train on."""

from pathlib import Path

from harmonize.errors import HarmonizeError
from harmonize.evaluation.harmony_metrics import tone_bits
from harmonize.evaluation.labelled_folder import LABEL_QUALITIES, find_sets, read_labels
from harmonize.harmony.vocabulary import TODAY, UNKNOWN, chord_class
from harmonize.midi.reading import load_song
from harmonize.theory.chord import Chord
from harmonize.theory.kinds import KINDS
from harmonize.training.harmony.pieces import OWN, Piece, make_labels
from harmonize.training.own_files import deal


def load_pieces(folder: Path) -> list[Piece]:
    pieces = []
    for style, paths in find_sets(folder).items():
        for _, path, split in deal(paths):
            try:
                song = load_song(path.read_bytes())
            except HarmonizeError as error:
                raise HarmonizeError(error.code, f"{path}: {error}") from None
            tick = song.timeline.seconds.inverse
            labels = make_labels(
                (int(tick(start)), int(tick(end)), key, tonicized, *_chord(root, quality, bass, tones))
                for start, end, key, tonicized, root, quality, bass, _, tones, _ in read_labels(path, song).tolist()
            )
            if len(song.notes) and (labels["chord"] != UNKNOWN).any():
                pieces.append(Piece(path.name, OWN + style, split, song, labels))
    if len({piece.split for piece in pieces}) < 2:
        raise HarmonizeError(
            "no_data", f"{folder} needs at least two labelled pieces in a set, to train and to validate"
        )
    return pieces


def _chord(root: int, quality: int, bass: int, tones: int) -> tuple[int, int]:
    """The class, and the bits of its pitch classes. The layout does not say which augmented sixth is meant."""
    kind = LABEL_QUALITIES[quality]
    if root == UNKNOWN or kind not in KINDS:
        return UNKNOWN, UNKNOWN
    played = UNKNOWN if tones == UNKNOWN else tone_bits(root + step for step in range(12) if tones >> step & 1)
    return chord_class(*TODAY.nearest(Chord(root, kind, bass))[:3]), played
