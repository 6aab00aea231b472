"""A user's own labelled folder as pieces to train on."""

from pathlib import Path

from harmonize.errors import HarmonizeError
from harmonize.evaluation.labelled_folder import LABEL_QUALITIES, find_sets, read_labels
from harmonize.harmony.vocabulary import UNKNOWN, chord_class
from harmonize.midi.reading import load_song
from harmonize.training.harmony.pieces import Piece, make_labels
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
                (int(tick(start)), int(tick(end)), key, tonicized, _chord(root, quality, bass))
                for start, end, key, tonicized, root, quality, bass, *_ in read_labels(path).tolist()
            )
            if len(song.notes) and (labels["chord"] != UNKNOWN).any():
                pieces.append(Piece(path.name, style, split, song, labels))
    if len({piece.split for piece in pieces}) < 2:
        raise HarmonizeError(
            "no_data", f"{folder} needs at least two labelled pieces in a set, to train and to validate"
        )
    return pieces


def _chord(root: int, quality: int, bass: int) -> int:
    # The layout does not say which augmented sixth is meant.
    return UNKNOWN if root == UNKNOWN else chord_class(root, LABEL_QUALITIES[quality], bass)
