"""From the findings to the lead sheet."""

import os
import re
from collections import Counter
from itertools import pairwise

import numpy as np

from harmonize.midi.markers import sequence_name
from harmonize.reports.labels import simplified_chords
from harmonize.reports.sheet.folding import content, fold
from harmonize.reports.sheet.model import EIGHTH, PHRASE, QUARTER, Block, Measure, Meter, Sheet, Tempo
from harmonize.reports.sheet.placing import place_chords
from harmonize.reports.subject import Subject
from harmonize.reports.text import printable
from harmonize.results import DOUBTFUL
from harmonize.theory.key import Key
from harmonize.theory.transposing import interval, transposed_chord, transposed_key

# What programs call a first track that nobody has named, and bytes that were no UTF-8.
_NO_TITLE = re.compile(
    r"untitled|unnamed|no ?name|nameless|\b(?:track|tempo|conductor|control|master|midi|demo|setup|karaoke)\b|\ufffd"
    r"|^(?:(?:new )?(?:song|seq\w*|piano|staff|score|project))?[\W\d]*$",
    re.IGNORECASE,
)
_LONGEST_TITLE = 60
_NEW_TEMPO = 0.06
# More marks than this would leave a player trusting nothing.
_MOST_IN_DOUBT = 0.25


def build_sheet(subject: Subject) -> Sheet:
    findings, style, sections = subject.findings, subject.style, subject.findings.sections
    if not (sections and findings.key):
        return Sheet(_title(subject))
    chords, home = simplified_chords(findings.chords, style.simplify), findings.key
    if fifths := interval(home, style.transpose or 0):
        chords = tuple(chord._replace(named=transposed_chord(chord.named, fifths, home)) for chord in chords)
    key = transposed_key(home, fifths, home)

    played = place_chords(chords, findings.pulse, sections[0].first_bar, sections[-1].last_bar)
    meter = Counter(measure.meter for measure in played).most_common(1)[0][0]
    _mark_changes(played, key, meter)
    blocks = fold(played, {0: ""} | {section.first_bar - played[0].number: section.name for section in sections})
    tempo = _mark_tempos(blocks, subject, meter)
    _mark_similes(blocks)
    share_in_doubt = _mark_doubt(blocks)
    return Sheet(_title(subject), key, home if fifths else None, meter, tempo, style.label, (*blocks,), share_in_doubt)


def _title(subject: Subject) -> str:
    name, file = sequence_name(subject.midi), subject.analysis.file or "-"
    if len(name) > _LONGEST_TITLE or _NO_TITLE.search(name) or (subject.midi.format == 0 and file != "-"):
        name = "Untitled" if file == "-" else os.path.splitext(os.path.basename(file))[0].replace("_", " ")
    return printable(name)


def _mark_changes(played: list[Measure], key: Key, meter: Meter) -> None:
    for measure in played:
        measure.new_meter, meter = measure.meter != meter, measure.meter
        for cell in measure.cells:
            if cell.named:
                cell.new_key, key = cell.named.key != key, cell.named.key


def _mark_tempos(blocks: list[Block], subject: Subject, meter: Meter) -> Tempo:
    """The tempo at the start. A section that is plainly faster or slower gets its own."""
    pulse = subject.findings.pulse
    bars, is_steady = pulse.bars, pulse.timing == "grid"
    lines = np.append(bars.start, bars.downbeat[-1] + bars.length[-1])
    seconds = np.diff(subject.song.timeline.seconds(pulse.quarters.exact_inverse(lines)))
    beat = 3 * EIGHTH if meter.beat == 3 * EIGHTH else 2 * QUARTER if meter == (2, 2) else QUARTER
    speeds = (60 * QUARTER / beat * np.diff(lines) / np.maximum(seconds, 1e-6)).tolist()

    def tempo(first_bar: int, last_bar: int) -> Tempo:
        within = sorted(speeds[first_bar - bars.number[0] : last_bar - bars.number[0] + 1])
        return Tempo(beat, max(round(within[len(within) // 2]), 1), is_steady)

    phrases = [block for block in blocks if block.last_bar - block.measures[0].number + 1 >= PHRASE]
    if not (is_steady and phrases):
        return tempo(blocks[0].measures[0].number, blocks[-1].last_bar)
    opening = now = tempo(phrases[0].measures[0].number, phrases[0].last_bar)
    for block in phrases[1:]:
        own = tempo(block.measures[0].number, block.last_bar)
        if abs(own.per_minute / now.per_minute - 1) > _NEW_TEMPO:
            block.tempo = now = own
    return opening


def _mark_similes(blocks: list[Block]) -> None:
    """Never at the start of a row or of an ending, where the eye would have to look for the bar before."""
    for block in blocks:
        for before, measure in pairwise(block.measures):
            measure.simile = (
                measure.column % PHRASE > 0
                and measure.ending == before.ending
                and content(measure) == content(before)
                and [cell.pushed for cell in measure.cells] == [cell.pushed for cell in before.cells]
                and not any(cell.new_key for cell in measure.cells)
            )


def _mark_doubt(blocks: list[Block]) -> float | None:
    measures = (measure for block in blocks if not block.recall for measure in block.measures if not measure.simile)
    cells = [cell for measure in measures for cell in measure.cells if cell.named and not cell.held]
    doubtful = sorted((cell for cell in cells if cell.confidence < DOUBTFUL), key=lambda cell: cell.confidence)
    most = max(int(_MOST_IN_DOUBT * len(cells)), 1)
    for cell in doubtful[:most]:
        cell.doubtful = True
    return len(doubtful) / len(cells) if len(doubtful) > most else None
