"""What a musician would check: stray notes, part writing, the run of the chords, and the close."""

import numpy as np

from harmonize.authorship.line import PITCHES, changes
from harmonize.authorship.recall import recall
from harmonize.authorship.structure import SCALES, TRIADS, Onsets

_KINDS = ((0, 4, 7), (0, 3, 7), (0, 3, 6), (0, 4, 7, 10), (0, 3, 7, 10), (0, 5, 7), (0, 7), (0, 4), (0, 3))
# For every pitch-class set over a bass on C: a kind on its root, one of the first four on another tone, or neither.
_CHORD_TYPE = np.full(4096, len(_KINDS) + 4)
for _number, _tones in enumerate(_KINDS):
    for _place, _bass in enumerate(_tones if _number < 4 else _tones[:1]):
        _bits = sum(1 << (tone - _bass) % 12 for tone in _tones)
        _CHORD_TYPE[_bits] = len(_KINDS) + (_place > 1) + 2 * (_number > 1) if _place else _number
_VOICES = 4
_UPPER, _LOWER = np.tril_indices(_VOICES, -1)


def _rate(hits: np.ndarray, among: np.ndarray) -> float:
    """Drawn toward a half where there are few."""
    return (np.count_nonzero(hits & among) + 1) / (np.count_nonzero(among) + 2)


def strays(line: np.ndarray, onsets: Onsets) -> np.ndarray:
    """Notes that the piece has no place for: outside the scale and left unresolved, or of a kind that hardly recurs."""
    step, pitch = line["step"], line["pitch"]
    tone, beat, span = pitch % 12, step // 4, step // 32
    counts = np.bincount(span * 12 + tone, minlength=12 * (span[-1] + 1)).reshape(-1, 12)
    outside = SCALES[((counts + 0.05 * counts.sum(0) / len(counts)) @ SCALES.T).argmax(1)[span], tone] == 0
    # The last step at which each pitch is struck in each beat, with a margin all round.
    latest = np.full((beat[-1] + 4, PITCHES + 4), -1)
    latest[beat + 1, pitch + 2] = step
    near = pitch + 2 + np.array([[-2], [-1], [1], [2]])
    after = (latest[beat + 1, near] > step) | (latest[beat + 2, near] >= 0) | (latest[beat + 3, near] >= 0)
    before = (latest[beat, near] >= 0).any(0)
    by_tone = np.zeros((len(latest), 12), bool)
    by_tone[beat, tone] = True
    rubs = by_tone[beat, tone - 1] | by_tone[beat, tone - 11]
    rare_here, heard = counts[span, tone] == 1, np.bincount(pitch)[pitch]
    rates = [
        _rate(hits, outside) for hits in (after[1], after[2], after.any(0), before, rubs, rare_here, step % 4 == 0)
    ]
    gap, leap = np.minimum(onsets.gap, 32), np.abs(changes(onsets.top))
    kinds = (gap, gap * 33 + np.roll(gap, 1), onsets.step % 16, onsets.step % 12, leap, onsets.classes)
    shares = [
        *((np.bincount(kind)[kind] <= max(1, onsets.count // 100)).mean() for kind in kinds),
        *(hits.mean() for hits in (outside, outside & ~after.any(0), outside & rubs, heard == 1, rare_here)),
        (rare_here & ~before & ~after.any(0)).mean(),
    ]
    return np.concatenate([rates, np.sqrt(shares)])


def part_writing(line: np.ndarray, onsets: Onsets) -> np.ndarray:
    """The chords that are struck at once: their kinds and spacing, and how their four lowest voices move."""
    full = onsets.size > 2
    first, size, low = (np.cumsum(onsets.size) - onsets.size)[full], onsets.size[full], onsets.low[full]
    kind = _CHORD_TYPE[onsets.classes[full] * 4097 >> low % 12 & 4095]
    kinds = np.bincount(kind, minlength=_CHORD_TYPE.max() + 1) / (len(kind) + 4)
    voices = line["pitch"][first[:, None] + np.minimum(np.arange(_VOICES), size[:, None] - 1)]
    spacing = np.diff(voices)
    moves, apart = np.diff(voices, axis=0), voices[:, _UPPER] - voices[:, _LOWER]
    follows = (np.diff(size) == 0) & (np.diff(onsets.step[full]) <= 8) & moves.any(1)
    parallel = (moves[:, _UPPER] == moves[:, _LOWER]) & (moves[:, _UPPER] != 0) & (apart[1:] > 0)
    leaps, odd = np.abs(moves), kind == _CHORD_TYPE.max()
    faults = [
        (parallel & (apart[1:] % 12 == 7)).any(1),
        (parallel & (apart[1:] % 12 == 0)).any(1),
        (leaps[:, 1:] > 5).any(1),
        (leaps == 6).any(1),
        (moves == 0).any(1),
        (moves > 0).all(1) | (moves < 0).all(1),
        odd[1:] & odd[:-1],
    ]
    spacings = [(spacing[:, 1:] > 12).any(1), spacing[:, 0] < 5, (spacing == 1).any(1), (apart == 13).any(1)]
    shares = [
        *(np.count_nonzero(hits & follows) / (np.count_nonzero(follows) + 4) for hits in faults),
        *(np.count_nonzero(hits) / (len(kind) + 4) for hits in spacings),
    ]
    return np.sqrt(np.concatenate([kinds, shares]))


def progression(line: np.ndarray) -> np.ndarray:
    """From the likeliest triad of each beat: how the roots move, how regularly, and how much of that comes back."""
    beats = line["step"][-1] // 4 + 1
    counts = np.bincount(line["step"] // 4 * 12 + line["pitch"] % 12, minlength=12 * (beats + 1)).reshape(-1, 12)
    weighed = np.sqrt(counts)
    chord = ((weighed[:-1] + 0.41 * weighed[1:] + 0.33 * np.roll(weighed, 1, 0)[:-1]) @ TRIADS.T).argmax(1)
    changed = np.flatnonzero(changes(chord, -1))
    moves = np.bincount(changes(chord[changed] // 2)[1:] % 12, minlength=12) / len(changed)
    regular = [np.bincount(changed % period).max() / len(changed) for period in (2, 3, 4, 8)]
    strength = recall(chord[changed])[1]
    again = [(strength >= least).mean() for least in (2, 3, 4, 5)]
    return np.concatenate([np.sqrt(moves), regular, again, [len(changed) / beats, len(set(chord.tolist())) / 24]])


def close(line: np.ndarray) -> np.ndarray:
    """Whether the piece ends as pieces do, and where it began."""
    step, pitch = line["step"], line["pitch"]
    tone, left = pitch % 12, step[-1] - step
    last, before, opening = pitch[left == 0], pitch[(left > 0) & (left <= 8)], pitch[step < 8]
    bass = pitch[left <= 4].min() % 12
    usual = np.bincount(tone, pitch < pitch.mean() + 1e-6, 12) / len(pitch)
    profiles = [
        np.sqrt(np.bincount(tone[hits], minlength=12) / hits.sum()) for hits in (left < 32, step < 32, left >= 0)
    ]
    top, approach = (last[-1] - bass) % 12, (before.min() - bass) % 12 if len(before) else -1
    rate = len(step) / (step[-1] + 1)
    return np.array(
        [
            *(bass == 0, bass == 9, bass == opening.min() % 12, usual[bass] / usual.max()),
            *(top == 0, top in (3, 4, 7), approach == 7, last[-1] % 12 in (0, 9)),
            np.log1p(left[left > 0].min()),
            (step % 8 == step[-1] % 8).mean(),
            (last[0] - pitch.mean()) / (pitch.std() + 1),
            *(np.log(np.count_nonzero(hits) / (16 * rate)) for hits in (left < 16, step < 16)),
            *(profiles[0] @ profiles[1], profiles[0] @ profiles[2], profiles[1] @ profiles[2]),
        ]
    )
