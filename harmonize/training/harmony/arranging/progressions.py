"""Progressions to play: stretches of real ones, and the loops, vamps and cadences that composers sketch."""

from functools import cache
from random import Random

from harmonize.theory.chord import Chord
from harmonize.theory.key import Key
from harmonize.theory.symbol_reading import read_symbol
from harmonize.training.harmony.arranging.chart import Chart, Slot, laid_out

_MAJOR, _MINOR = Key(0, False), Key(0, True)
# Everything is written on C. What may follow each chord, the likelier ones more than once:
_FOLLOWERS = {
    _MAJOR: {
        "C": "F F F F G G G G Am Am Am Dm Dm Em D E A C7 Bb",
        "Dm": "G G G G G F Em Bdim",
        "Em": "Am Am F F Dm A",
        "F": "G G G G C C C Dm Am Em Fm D",
        "Fm": "C C G Bb",
        "G": "C C C C Am Am Am F F",
        "Am": "F F F F Dm Dm Em G D",
        "Bdim": "C",
        "Bb": "F F C",
        "D": "G G G Dm",
        "E": "Am Am Am F",
        "A": "Dm Dm D",
        "C7": "F",
    },
    _MINOR: {
        "Cm": "Fm Fm Fm Ab Ab Ab Bb Bb Bb G G Ddim Eb Eb Gm C",
        "Ddim": "G",
        "Eb": "Bb Bb Fm Ab",
        "Fm": "G G G G Cm Cm Bb Gm Bdim",
        "G": "Cm Cm Cm Cm Cm Ab",
        "Gm": "Cm Ab Fm",
        "Ab": "G G G Bb Bb Eb Eb Fm Ddim",
        "Bb": "Ab Ab Ab Cm Eb Fm",
        "Bdim": "Cm",
        "C": "Fm",
    },
}
_CADENCES = {_MAJOR: ("Dm", "Dm", "F", "Am Dm", "Em A Dm", "F Dm"), _MINOR: ("Ddim", "Ddim", "Fm", "Ab Ddim")}
# A tonic chord, and the chords that vamps in that key or mode set against it.
_VAMPS = {
    _MAJOR: ("C", "F F F F F G G G Am Am Dm Em"),
    _MINOR: ("Cm", "Ab Ab Ab Bb Bb Bb Fm Fm Eb Eb Gm G"),
    Key(0, True, "dorian"): ("Cm", "F F F F F F Bb Bb Eb Eb Dm Gm"),
    Key(0, False, "mixolydian"): ("C", "Bb Bb Bb Bb Bb F F F Gm Gm Dm"),
    Key(0, True, "phrygian"): ("Cm", "Db Db Db Db Eb Bbm Fm"),
    Key(0, False, "lydian"): ("C", "D D D D D/C D/C Bm"),
}
_VAMP_WEIGHTS = (5, 4, 3.5, 3.5, 1.2, 1.2)
# The tonic, the chords whose roots alone tell the mode, and others.
_RIFFS = {_MINOR: ("Cm", "Eb Eb Ab", "Fm Fm Fm Gm Bb Bb Bb"), _MAJOR: ("C", "G G G Am", "F F F F Dm")}
_BORROWED = "Bb Bb Eb Eb Ab Ab F F F Fm"
_ONE_CHORD = ((_MAJOR, "C"), (_MAJOR, "C6"), (_MINOR, "Cm"), (_MINOR, "Cm7"), (Key(0, False, "mixolydian"), "C7"))
# One voice moves under or over a chord that stays.
_LINES = {
    _MAJOR: (
        *("C Cmaj7 C7 F", "C Caug C6 C7 F", "C Cmaj7 C6 Cmaj7", "C C/B Am Am7/G F", "C G/B Am C/G F C/E Dm"),
        *("C Csus4 C Csus2", "Dm Dm(maj7) Dm7 G7", "C C/B C/Bb F/A Fm/Ab", "C Cadd9 C Csus4", "C C6 Cmaj7 C6"),
    ),
    _MINOR: (
        *("Cm Cm(maj7) Cm7 Cm6", "Cm Cm(maj7) Cm7 F7", "Cm Cm/B Cm7/Bb Am7b5 Ab", "Cm G/B Cm7/Bb F/A Ab"),
        *("Cm Cm6 Cm7 Cm6", "Cm Cmadd9 Cm Csus4", "Fm Fm(maj7) Fm7 Fm6"),
    ),
}


@cache
def _chords(text: str) -> list[Chord]:
    return [read_symbol(word).chord for word in text.split()]


def _walk(key: Key, random: Random) -> list[Chord]:
    """From the tonic, or a cadence that ends on it."""
    followers = _FOLLOWERS[key]
    tonic = next(iter(followers))
    if random.random() < 0.25:
        return _chords(f"{random.choice(_CADENCES[key])} G {tonic} {tonic * random.randrange(2)}")
    walk = [tonic]
    for _ in range(random.choice([3, 3, 3, 3, 4, 7])):
        walk.append(random.choice(followers[walk[-1]].split()))
    if walk[-1] in ("D", "E", "A", "C7") or (key.minor and walk[-1] == "C"):
        walk.append(followers[walk[-1]].split()[0])
    return _chords(" ".join(walk))


def _vamp(random: Random) -> tuple[Key, list[Chord]]:
    [key] = random.choices(list(_VAMPS), _VAMP_WEIGHTS)
    tonic, others = _VAMPS[key]
    others = _BORROWED if key == _MAJOR and random.random() < 0.2 else others
    # The chord that gives a mode away comes first in its list.
    words = [others.split()[0] if key.mode else random.choice(others.split())]
    if random.random() < 0.6:
        words += random.choices([*others.split(), *[tonic] * 3], k=2)
        random.shuffle(words)
    return key, _chords(" ".join([tonic, *words]))


def _blues(random: Random) -> tuple[Key, list[Chord]]:
    minor, seventh = random.random() < 0.2, "7" * (random.random() < 0.8)
    one, four = (f"{root}{'m' * minor}{seventh}" for root in "CF")
    five = f"G{seventh}"
    turn = random.choice([f"{five} {four}", f"{five} {four}", f"{five} {five}", "Ab7 G7" if minor else "Dm7 G7"])
    second, last = random.choice([one, one, four]), random.choice([one, five])
    return Key(0, minor), _chords(f"{one} {second} {one} {one} {four} {four} {one} {one} {turn} {one} {last}")


def _phrase(key: Key, random: Random) -> list[Chord]:
    if random.random() < 0.15:
        return _chords(random.choice(_LINES[key]))
    return _walk(key, random)


def _cadence(key: Key, random: Random) -> list[Chord]:
    tonic = "Cm" if key.minor else "C"
    return _chords(f"{f'{tonic}/G' * (random.random() < 0.5)} {random.choice(['G', 'G7', 'G7'])} {tonic}")


def _lengths(random: Random) -> tuple[int, int]:
    """Beats to a bar, and to a chord."""
    bar = random.choice([4, 4, 4, 4, 4, 4, 3])
    return bar, 3 if bar == 3 else random.choice([4, 4, 4, 4, 2, 2, 8])


def make_loop(beats: int, random: Random) -> Chart:
    """A few chords, perhaps repeated, for up to `beats`."""
    (bar, length), draw = _lengths(random), random.random()
    if draw < 0.08:
        (key, chords), length = _blues(random), bar
    elif draw < 0.11:
        key, text = random.choice(_ONE_CHORD)
        chords = _chords(text)
    elif draw < 0.45:
        key, chords = _vamp(random)
    else:
        key = _MINOR if random.random() < 0.35 else _MAJOR
        chords = _phrase(key, random) + _cadence(key, random) * (random.random() < 0.3)
    times = max(1, beats // (length * len(chords)))
    tonic, chords = chords[:1], chords * (times if random.random() < 0.6 else random.randint(1, times))
    if tonic[0].root == 0 and random.random() < 0.35:
        # A loop may begin on any of its chords, as long as its close says where home is.
        chords = chords[random.randrange(3) * (len(chords) > 6) :] + tonic * random.randint(1, 2)
    return Chart(laid_out((length, chord, key) for chord in chords), bar)


def make_riff(beats: int, random: Random) -> Chart:
    """A figure from the tonic, again and again, for a guitar to play without thirds."""
    key = _MINOR if random.random() < 0.7 else _MAJOR
    tonic, telling, others = (words.split() for words in _RIFFS[key])
    words = [random.choice(telling), *random.choices([*telling, *others, *tonic], k=random.choice([1, 2, 2, 2, 4, 6]))]
    random.shuffle(words)
    chords, length = _chords(" ".join([*tonic, *words])), random.choice([1, 2, 2, 4, 4])
    lengths = [length] * len(chords)
    lengths[random.choice([0, -1])] += -sum(lengths) % max(2 * length, 4)
    steps = list(zip(lengths, chords, [key] * len(chords), strict=True)) * max(1, beats // sum(lengths))
    return Chart(laid_out(steps + steps[:1] * (random.random() < 0.3)), 4)


def make_sketch(beats: int, random: Random) -> Chart:
    """Several phrases, with cadences and perhaps a change of key."""
    (bar, length), key, shift = _lengths(random), _MINOR if random.random() < 0.35 else _MAJOR, 0
    steps: list[tuple[float, Chord, Key]] = []
    while len(steps) * length < beats:
        if len(steps) > 12 and random.random() < 0.12:
            shift = random.randrange(12)
        chords = _phrase(key, random) + _cadence(key, random) * bool(shift or random.random() < 0.6)
        steps += [(length, chord.transposed(shift), key.transposed(shift)) for chord in chords] * random.choice(
            [1, 1, 2]
        )
    return Chart(laid_out(steps), bar)


def take_from(whole: Chart, beats: int, random: Random) -> Chart:
    """Whole bars of a real progression: its opening, its close, or some others, which may be looped."""
    slots, bar = whole
    bars, wanted = max(int(slots[-1].end // bar), 1), max(beats // bar, 1)
    taken = min(bars, random.choice([wanted, wanted, wanted, max(wanted // 2, 4), 8]), wanted)
    first = random.choice([0, bars - taken, 4 * random.randint(0, (bars - taken) // 4)])
    start, end = first * bar, (first + taken) * bar
    part = [
        slot._replace(start=max(slot.start, start) - start, end=min(slot.end, end) - start)
        for slot in slots
        if slot.end > start and slot.start < end
    ] or slots[:1]
    key = part[0].key
    if key and taken < 16 and not any(slot.chord.root == key.pitch_class for slot in part):
        # Nobody could tell the key of these few bars.
        part = [slot._replace(key=None) for slot in part]
    times = range(0, max(wanted // taken, 1) * taken * bar, taken * bar)
    return Chart([Slot(slot.start + by, slot.end + by, *slot[2:]) for by in times for slot in part], bar)
