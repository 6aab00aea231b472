"""POP909-CL, whose last track and key signatures are the answers, and POP909's performances of the same songs."""

from pathlib import Path

import numpy as np

from harmonize.harmony.vocabulary import CHORDS, UNKNOWN
from harmonize.midi.container import read_midi
from harmonize.midi.events import KEY_SIGNATURE
from harmonize.midi.reading import load_song, read_song
from harmonize.midi.tracks import TrackChoice
from harmonize.music.song import Song
from harmonize.music.timeline import Timeline
from harmonize.theory.key import Key
from harmonize.theory.kinds import INTERVALS
from harmonize.training.harmony.pieces import RESOLUTION, make_labels, retimed

# Where two chords have the same notes over the same bass, the one in root position wins.
_BY_NOTES = {
    (frozenset(chord.pitch_classes), chord.bass): index
    for index, chord in sorted(enumerate(CHORDS), key=lambda entry: entry[1].inversion == 0)
    if chord.quality in INTERVALS and chord.inversion is not None
}
_LEAST_MATCH = 0.6


def read_quantised(path: Path) -> tuple[Song, np.ndarray]:
    midi = read_midi(path.read_bytes())
    answer = (str(len(midi.tracks)),)
    song, chords = read_song(midi, TrackChoice(skip=answer)), read_song(midi, TrackChoice(only=answer)).notes
    keys = {}
    for message in midi.events.messages:
        if message.kind == KEY_SIGNATURE:
            sharps, minor = int.from_bytes(message.data[:1], "big", signed=True), bool(message.data[1])
            keys[message.tick] = Key(sharps + 3 * minor, minor).index
    rows = []
    for notes in np.split(chords, np.flatnonzero(np.diff(chords["start"])) + 1):
        start, end, pitches = int(notes["start"][0]), int(notes["end"].max()), (notes["pitch"] % 12).tolist()
        since = max((tick for tick in keys if tick <= (start + end) / 2), default=min(keys, default=0))
        rows.append(
            (start, end, keys.get(since, UNKNOWN), UNKNOWN, _BY_NOTES.get((frozenset(pitches), pitches[0]), UNKNOWN))
        )
    return Song(song.notes, song.timeline), make_labels(rows)


def read_performed(path: Path, quantised: Song, labels: np.ndarray) -> tuple[Song, np.ndarray] | None:
    """The performance under a flat tempo, with its twin's labels; None if the two cannot be lined up."""
    song = load_song(path.read_bytes())
    beats = np.loadtxt(path.with_name("beat_midi.txt"), usecols=0)
    lead = beats[0] - np.arange(32, 0, -1) * (beats[1] - beats[0])
    beats = np.concatenate([lead, beats, beats[-1] + np.arange(1, 33) * (beats[-1] - beats[-2])])
    count = np.arange(len(beats))
    played = np.rint(4 * np.interp(song.timeline.seconds(song.notes["start"]), beats, count)).astype(int)
    written = np.rint(4 * quantised.timeline.quarters(quantised.notes["start"])).astype(int)
    shifts = played[0] - written[0] + np.arange(-16, 17)
    matches = [
        np.isin((written + shift) * 128 + quantised.notes["pitch"], played * 128 + song.notes["pitch"]).mean()
        for shift in shifts
    ]
    if max(matches) < _LEAST_MATCH:
        return None
    flat, shift = Timeline(RESOLUTION), shifts[np.argmax(matches)] / 4
    notes = retimed(song.notes, lambda ticks: flat.seconds.inverse(song.timeline.seconds(ticks)))
    seconds_of = lambda ticks: np.interp(quantised.timeline.quarters(ticks) + shift, count, beats)  # noqa: E731
    return Song(notes, flat), retimed(labels, lambda ticks: flat.seconds.inverse(seconds_of(ticks)))
