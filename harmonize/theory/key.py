"""Keys: major or minor by their tonic chord, and perhaps in a mode."""

import re
from dataclasses import dataclass

from harmonize.theory.pitch import nearest_spelling, note_name, parse_note, pitch_class

# Whether each mode's tonic chord is minor, and how many more sharps it has than that major or minor key.
MODES = {"dorian": (True, 1), "phrygian": (True, -1), "lydian": (False, 1), "mixolydian": (False, -1)}
_TEXT = re.compile(
    rf"([a-g])[\s-]?(#|b|sharp|flat|)[\s:-]*(major|minor|maj|min|m|ionian|aeolian|{'|'.join(MODES)}|)", re.IGNORECASE
)
_ACCIDENTALS = {"sharp": "#", "flat": "b"}
_MOST_ACCIDENTALS = 7


@dataclass(frozen=True, slots=True)
class Key:
    tonic: int  # on the line of fifths
    minor: bool
    # A key of MODES. Names and numerals stay those of the major or minor key.
    mode: str | None = None

    @classmethod
    def from_index(cls, index: int, signature: int | None = None) -> Key:
        """The usual spelling, or the one whose signature is `signature` or next to it."""
        semitones, minor = divmod(index, 2)
        key = cls(nearest_spelling(semitones, -3 if minor else -5), bool(minor))
        for twin in (cls(key.tonic - 12, key.minor), cls(key.tonic + 12, key.minor)):
            if signature is not None and abs(twin.sharps) <= _MOST_ACCIDENTALS and abs(twin.sharps - signature) <= 1:
                return twin
        return key

    @classmethod
    def parse(cls, text: str) -> Key:
        """`F# minor`, `F#m`, `Bb` or `D dorian`; the letter's case means nothing."""
        match = _TEXT.fullmatch(text.strip().replace("♯", "#").replace("♭", "b"))
        if not match:
            raise ValueError(f"{text!r} is not a key; write one like 'F# minor', F#m, Bb or 'D dorian'")
        tonic = parse_note(match[1] + _ACCIDENTALS.get(match[2].lower(), match[2].lower()))
        word = match[3].lower()
        key = cls(tonic, MODES[word][0] if word in MODES else match[3] == "m" or word.startswith(("min", "aeolian")))
        key = key if abs(key.sharps) <= _MOST_ACCIDENTALS else cls.from_index(key.index)
        return cls(key.tonic, key.minor, word if word in MODES else None)

    @property
    def pitch_class(self) -> int:
        return pitch_class(self.tonic)

    @property
    def index(self) -> int:
        """0 to 23: twice the tonic's pitch class, plus one for minor."""
        return 2 * self.pitch_class + self.minor

    @property
    def sharps(self) -> int:
        return self.tonic - 3 * self.minor

    def transposed(self, semitones: int) -> Key:
        """In its usual spelling."""
        return Key(Key.from_index((self.index + 2 * semitones) % 24).tonic, self.minor, self.mode)

    def has(self, fifths: int) -> bool:
        """Whether a spelled note is in the scale; for minor, the natural one."""
        return -1 <= fifths - self.sharps <= 5

    def has_pitch_class(self, semitones: int) -> bool:
        return self.has(nearest_spelling(semitones, self.sharps - 1))

    def allows(self, semitones: int) -> bool:
        """Whether a pitch class is in the mode; without one, in the scale or its leading tone, which minor raises."""
        if self.mode:
            return Key(self.tonic + MODES[self.mode][1], self.minor).has_pitch_class(semitones)
        return self.has_pitch_class(semitones) or (semitones - self.pitch_class) % 12 == 11

    def __str__(self) -> str:
        return f"{note_name(self.tonic)} {'minor' if self.minor else 'major'}"
