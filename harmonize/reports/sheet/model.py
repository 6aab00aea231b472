"""What a lead sheet holds. Lengths and places are in sixty-fourth notes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from harmonize.theory.key import Key
from harmonize.theory.naming import NamedChord

SIXTEENTH, EIGHTH, QUARTER, WHOLE = 4, 8, 16, 64
PHRASE = 4  # bars


class Meter(NamedTuple):
    numerator: int
    denominator: int

    @property
    def length(self) -> int:
        return WHOLE * self.numerator // self.denominator

    @property
    def beat(self) -> int:
        """What one slash stands for: a quarter note in 4/4, 2/2 and 6/4, and a dotted one in 6/8."""
        if self.denominator <= 4:
            return QUARTER
        return WHOLE // self.denominator * (3 if self.numerator % 3 == 0 and self.numerator > 3 else 1)

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"


COMMON_TIME = Meter(4, 4)


class Tempo(NamedTuple):
    beat: int
    per_minute: int
    is_steady: bool = True

    def __str__(self) -> str:
        unit = {QUARTER: "", 3 * EIGHTH: " (dotted quarters)", 2 * QUARTER: " (half notes)"}[self.beat]
        return f"{'' if self.is_steady else 'about '}{self.per_minute} bpm{unit}"


@dataclass(slots=True)
class Cell:
    """A chord where it is written. Every bar begins with one."""

    at: int
    named: NamedChord | None  # None for silence
    ticks: list[int]  # where it sounds, once for each time that its bar is played
    confidence: float = 1.0
    pushed: bool = False
    held: bool = False  # over from the bar before
    new_key: bool = False
    doubtful: bool = False


@dataclass(slots=True)
class Measure:
    number: int  # on the first time through
    meter: Meter
    length: int  # less than the meter's in a pickup
    cells: list[Cell]
    new_meter: bool = False
    # Its place in its run of bars. A last ending takes the place of the first, so as to stand under it.
    column: int = 0
    simile: bool = False  # the bar before, again
    opens: bool = False  # a repeat
    times: int = 0  # how often the repeat that it closes is played
    ending: range = range(0)  # the times through, from 1, on which a bar of an ending is played

    def beats(self) -> Iterator[tuple[int, Cell | None]]:
        """Each beat, and each chord between two beats, with the chord that begins there."""
        cells = {cell.at: cell for cell in self.cells}
        return ((at, cells.get(at)) for at in sorted({*cells, *range(0, self.length, self.meter.beat)}))

    @property
    def ending_name(self) -> str:
        first, last = self.ending[0], self.ending[-1]
        return f"{first}." if first == last else f"{first}.-{last}."


class Recall(NamedTuple):
    """Bars that stand higher up on the sheet."""

    block: Block
    first_bar: int
    last_bar: int
    times: int | None  # where it matters

    def __str__(self) -> str:
        count = {None: "", 1: ", once"}.get(self.times, f", x{self.times}")
        return f"as bars {self.first_bar}-{self.last_bar}{count}"


@dataclass(eq=False)
class Block:
    """A section as it is written."""

    name: str
    measures: list[Measure] = field(default_factory=list)
    last_bar: int = 0  # with its repeats played out
    tempo: Tempo | None = None  # where it changes
    recall: Recall | None = None

    def rows(self, per_row: int) -> Iterator[list[Measure]]:
        row: list[Measure] = []
        for measure in self.measures:
            if row and (measure.column % per_row == 0 or measure.column != row[-1].column + 1):
                yield row
                row = []
            row.append(measure)
        yield row


@dataclass(frozen=True)
class Sheet:
    title: str
    key: Key | None = None
    original_key: Key | None = None  # where it is transposed
    meter: Meter = COMMON_TIME
    tempo: Tempo | None = None
    label: str = "both"
    blocks: tuple[Block, ...] = ()
    # The share of the chords that are in doubt, where that is more than are marked.
    share_in_doubt: float | None = None

    @property
    def written(self) -> list[Measure]:
        return [measure for block in self.blocks if not block.recall for measure in block.measures]
