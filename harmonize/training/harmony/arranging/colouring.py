"""What players do to a plain progression: sevenths and extensions, other basses, substitutes."""

from functools import cache
from random import Random

from harmonize.theory.chord import Chord
from harmonize.theory.kinds import INTERVALS, POWER
from harmonize.theory.symbol_reading import read_symbol
from harmonize.training.harmony.arranging.chart import Chart, Slot

_JAZZ = {
    "maj": "6 6 6 6/9 maj7 maj9 add9",
    "min": "m6 m6 m6 m6/9 m(maj7) m7 m9 m(maj9)",
    "maj7": "maj9 maj9 maj9 6 6 6/9 maj7#11 maj13 maj9#11",
    "min7": "m9 m9 m9 m11 m11 m7add11 m13",
    "7": "9 9 9 13 13 13 7add13 7b9 7b9 7b9 7#9 7#9 7#5 7#5 7b5 7b5 7#11 9#11 7b13 7#9#5 7b9#5 7b9b13 13b9 9#5 13#11"
    " 7sus4 9sus4 9sus4 13sus4 11 7#9b13 7b9b5",
    "hdim7": "m7b5 m7b5 m11b5 m9b5",
    "sus4": "7sus4 9sus4 13sus4",
    "aug": "aug 7#5 maj7#5",
    "dim": "dim7",
}
_POP = {
    "maj": "add9 add9 add9 add9 6 6 sus2 sus2 sus4 maj7 maj9 6/9 add11 7sus4",
    "min": "madd9 madd9 m7 m7 m9 m6 m11 m7add11 7sus4",
    "maj7": "maj9",
    "min7": "m9 m11 m7add11",
    "7": "7sus4 7sus4 9 9 9sus4 13 7#9 7b9 7#5",
    "sus4": "7sus4",
}


@cache
def _colour(suffix: str) -> Chord:
    return read_symbol(f"C{suffix}").chord


def _on_same_bass(chord: Chord, kind: str, extensions: tuple[str, ...] = ()) -> Chord:
    changed = Chord(chord.root, kind, chord.bass, extensions)
    return changed if chord.bass in changed.all_pitch_classes[:3] else chord


def _seventh(slot: Slot) -> Chord:
    chord = slot.chord
    if chord.extensions or chord.kind not in ("maj", "min", "dim"):
        return chord
    if chord.kind == "dim":
        return _on_same_bass(chord, "hdim7" if (chord.root + 10) % 12 in slot.scale else "dim7")
    is_dominant = slot.key and (chord.root - slot.key.pitch_class) % 12 == 7
    major = "maj7" if (chord.root + 11) % 12 in slot.scale and not is_dominant else "7"
    return _on_same_bass(chord, "min7" if chord.kind == "min" else major)


def _coloured(slot: Slot, palette: dict[str, str], random: Random) -> Chord:
    """A colour that keeps to the scale; a dominant may take any."""
    chord = slot.chord
    if chord.extensions or chord.kind not in palette:
        return chord
    for _ in range(3):
        colour = _colour(random.choice(palette[chord.kind].split()))
        changed = _on_same_bass(chord, colour.kind, colour.extensions)
        is_free = chord.kind in ("7", "aug", "dim") or (palette is _JAZZ and random.random() < 0.6)
        if is_free or set(changed.all_pitch_classes) <= set(slot.scale):
            return changed
    return chord


def recolour(chart: Chart, sevenths: float, extended: float, is_jazz: bool, random: Random) -> Chart:
    """The shares are of the different chords; each mostly comes back as it was played before."""
    chosen: dict[object, Chord] = {}
    slots, steady = [], random.choice([1, 1, 0.7])
    for slot in chart.slots:
        if slot[2:] not in chosen or random.random() > steady:
            changed = slot._replace(chord=_seventh(slot)) if random.random() < sevenths else slot
            is_extended = random.random() < extended
            chosen[slot[2:]] = _coloured(changed, _JAZZ if is_jazz else _POP, random) if is_extended else changed.chord
        slots.append(slot._replace(chord=chosen[slot[2:]]))
    return chart._replace(slots=slots)


def invert(chart: Chart, share: float, random: Random) -> Chart:
    slots = []
    for row, slot in enumerate(chart.slots):
        chord = slot.chord
        if row and chord.bass == chord.root and chord.kind in ("maj", "min", "7") and random.random() < share:
            tone = random.choice([*INTERVALS[chord.kind][1:], INTERVALS[chord.kind][1]])
            chord = chord._replace(bass=(chord.root + tone) % 12)
        slots.append(slot._replace(chord=chord))
    return chart._replace(slots=slots)


def over_other_basses(chart: Chart, random: Random) -> Chart:
    """Triads over a pedal, or here and there over any note."""
    is_pedal, degree, bars = random.random() < 0.65, random.choice([0, 0, 0, 7]), random.choice([4, 4, 8, 64])
    slots: list[Slot] = []
    for slot in chart.slots:
        chord = slot.chord
        if slot.key and chord.kind in ("maj", "min") and not chord.extensions:
            if is_pedal and slot.start // (bars * chart.bar) % 2 == 0:
                chord = chord._replace(bass=(slot.key.pitch_class + degree) % 12)
            elif not is_pedal and slots and random.random() < 0.3:
                chord = chord._replace(bass=random.choice(slot.scale if random.random() < 0.7 else range(12)))
        slots.append(slot._replace(chord=chord))
    return chart._replace(slots=slots)


def substitute(chart: Chart, share: float, random: Random) -> Chart:
    """Tritone substitutes, suspensions, passing diminished chords, the minor subdominant and a Picardy close."""
    slots: list[Slot] = []
    for slot, following in zip(chart.slots, chart.slots[1:], strict=False):
        (start, end, chord, key), goal = slot, following.chord
        first, second = chord, None
        if random.random() < share and chord.bass == chord.root:
            if chord.kind in ("maj", "7") and (goal.root - chord.root) % 12 == 5:
                tritone, lower = (chord.root + 6) % 12, (chord.root - 2) % 12
                is_dominant = chord.kind == "7" or (key and goal.root == key.pitch_class)
                suspended = Chord(chord.root, "sus4", chord.root, ("b7",) * (chord.kind == "7"))
                options = [
                    (Chord(tritone, "7", tritone), None),
                    (Chord(lower, "maj", chord.root), None),
                    (suspended, chord),
                ]
                first, second = random.choice(options) if is_dominant else (chord, Chord(chord.root, "7", chord.root))
            elif (goal.bass - chord.bass) % 12 in (2, 10):
                between = (chord.bass + (1 if (goal.bass - chord.bass) % 12 == 2 else -1)) % 12
                second = Chord(between, "dim7", between)
            elif key and chord.kind == "maj" and (chord.root - key.pitch_class) % 12 == 5:
                second = Chord(chord.root, "min", chord.root, ("6",) * random.randrange(2))
        if second and (end - start) % 2 == 0:
            slots += [Slot(start, (start + end) / 2, first, key), Slot((start + end) / 2, end, second, key)]
        else:
            slots.append(slot._replace(chord=first))
    last = chart.slots[-1]
    if (
        last.key
        and len(slots) > 3
        and last.chord == Chord(last.key.pitch_class, "min", last.chord.root)
        and random.random() < share
    ):
        last = last._replace(chord=last.chord._replace(kind="maj"))
    return chart._replace(slots=[*slots, last])


def bare(chart: Chart, as_power_chords: bool) -> Chart:
    """Plain triads on their roots, or not even their thirds."""
    triads = {"min7": "min", "hdim7": "dim", "dim7": "dim", "min": "min", "dim": "dim"}
    kinds = [POWER if as_power_chords else triads.get(slot.chord.kind, "maj") for slot in chart.slots]
    slots = [
        slot._replace(chord=Chord(slot.chord.root, kind, slot.chord.root))
        for slot, kind in zip(chart.slots, kinds, strict=True)
    ]
    return chart._replace(slots=slots)


def as_heard(chart: Chart) -> Chart:
    """A minor seventh over its third is a sixth chord, and a dominant over its seventh a seventh chord."""
    slots = []
    for slot, following in zip(chart.slots, [*chart.slots[1:], chart.slots[0]], strict=True):
        chord, falls_a_fifth = slot.chord, (following.chord.root - slot.chord.root) % 12 == 5
        if chord.kind in ("min7", "hdim7") and chord.inversion == 1 and not (chord.extensions or falls_a_fifth):
            chord = Chord(chord.bass, "maj" if chord.kind == "min7" else "min", chord.bass, ("6",))
        elif (chord.bass - chord.root) % 12 == 10 and (
            chord.kind == "min"
            or (
                chord.kind == "maj"
                and falls_a_fifth
                and slot.key
                and following.chord.root == slot.key.pitch_class
                and following.chord.inversion == 1
            )
        ):
            chord = chord if chord.extensions else chord._replace(kind="7" if chord.kind == "maj" else "min7")
        slots.append(slot._replace(chord=chord))
    return chart._replace(slots=slots)
