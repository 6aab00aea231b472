"""The lead sheet as MusicXML 3.1: chord symbols over slashes, with numerals where the lyrics would be."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from xml.sax.saxutils import escape

from harmonize.reports.labels import key_name, label_lines
from harmonize.reports.musicxml_harmony import NO_CHORD, harmony
from harmonize.reports.sheet import words
from harmonize.reports.sheet.building import build_sheet
from harmonize.reports.sheet.model import PHRASE, QUARTER, WHOLE, Block, Cell, Measure, Sheet, Tempo
from harmonize.reports.subject import Subject
from harmonize.reports.text import printable
from harmonize.theory.key import MODES, Key

# Note values by their length, the longest first; an odd multiple is dotted.
_VALUES = {
    24: "quarter",
    16: "quarter",
    12: "eighth",
    8: "eighth",
    6: "16th",
    4: "16th",
    3: "32nd",
    2: "32nd",
    1: "64th",
}
_MOST_ACCIDENTALS = 7
# A key that lasts fewer bars than this is named, but gets no signature of its own.
_BARS_FOR_A_SIGNATURE = 8
# A longer sheet has eight bars to a row, in the sections where their chords fit.
_ROWS_ON_TWO_PAGES, _CHORDS_TO_A_ROW = 22, 18
# A4 in tenths of a staff space of 1.4 mm.
_PAGE_WIDTH, _PAGE_HEIGHT, _MARGIN = 1500, 2121, 90
_HEAD = """\
<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 3.1 Partwise//EN" "http://www.musicxml.org/dtds/partwise.dtd">
<score-partwise version="3.1">
<work><work-title>{title}</work-title></work>
<identification><encoding><software>harmonize {version}</software>\
<supports element="print" attribute="new-system" type="yes" value="yes"/></encoding></identification>
<defaults><scaling><millimeters>5.6</millimeters><tenths>40</tenths></scaling>\
<page-layout><page-height>{height}</page-height><page-width>{width}</page-width><page-margins type="both">\
<left-margin>{margin}</left-margin><right-margin>{margin}</right-margin>\
<top-margin>{margin}</top-margin><bottom-margin>{margin}</bottom-margin></page-margins></page-layout></defaults>
<credit page="1"><credit-type>title</credit-type>\
<credit-words default-x="{middle}" default-y="{top}" justify="center" valign="top" \
font-size="22">{title}</credit-words></credit>
<credit page="1">\
<credit-words default-x="{margin}" default-y="{below}" justify="left" valign="bottom" \
font-size="10">{notes}</credit-words></credit>
<part-list><score-part id="P1"><part-name print-object="no">Chords</part-name>\
<score-instrument id="P1-I1"><instrument-name>Chords</instrument-name></score-instrument></score-part></part-list>
<part id="P1">"""


def render(subject: Subject) -> bytes:
    sheet = build_sheet(subject)
    head = _HEAD.format(
        title=escape(sheet.title),
        version=subject.analysis.versions["harmonize"],
        notes=escape(_subtitle(sheet)),
        **{"width": _PAGE_WIDTH, "height": _PAGE_HEIGHT, "margin": _MARGIN, "middle": _PAGE_WIDTH // 2},
        **{"top": _PAGE_HEIGHT - _MARGIN, "below": _PAGE_HEIGHT - _MARGIN - 110},
    )
    silent = Block("", [Measure(1, sheet.meter, sheet.meter.length, [Cell(0, None, [])])])
    measures = _Part(sheet, sheet.blocks or (silent,)).measures()
    return "\n".join([head, *measures, "</part>", "</score-partwise>", ""]).encode()


def _subtitle(sheet: Sheet) -> str:
    if not sheet.key:
        return "No pitched notes"
    cells = [cell for block in sheet.blocks for measure in block.measures for cell in measure.cells]
    signs = {
        "> pushed: play it early": any(cell.pushed for cell in cells),
        "slash in brackets: doubtful chord": any(cell.doubtful for cell in cells),
    }
    return "   \u00b7   ".join([words.facts(sheet)[0], *(text for text, is_used in signs.items() if is_used)])


class _Part:
    """Notation has no way to point at an earlier section, so one that is recalled is written out again."""

    def __init__(self, sheet: Sheet, blocks: tuple[Block, ...]) -> None:
        self.sheet, self.blocks = sheet, blocks
        self.bars = [measure for block in blocks for measure in block.measures]
        self.section_ends = {id(block.measures[-1]) for block in blocks if block.name}
        self.signatures = _signatures(self.bars, sheet.key or Key(0, False))
        self.signature, self.meter = self.signatures[0], sheet.meter

    def measures(self) -> Iterator[str]:
        index, is_long = 0, sum(len(_systems(block, PHRASE)) for block in self.blocks) > _ROWS_ON_TWO_PAGES
        for block in self.blocks:
            wide = _systems(block, 2 * PHRASE)
            is_sparse = all(sum(len(bar.cells) for bar in row) <= _CHORDS_TO_A_ROW for row in wide)
            for row in wide if is_long and is_sparse else _systems(block, PHRASE):
                for measure in row:
                    yield self._measure(index, block if measure is block.measures[0] else None, measure is row[0])
                    index += 1

    def _measure(self, index: int, begins: Block | None, heads_a_row: bool) -> str:
        measure = self.bars[index]
        before, after = self.bars[index - 1] if index else None, self.bars[index + 1 : index + 2]
        opens_ending = bool(measure.ending) and (not before or before.ending != measure.ending)
        # A pickup shares its line with the bars that it leads to.
        shares_a_line = not before or (index == 1 and not self.blocks[0].name)
        parts = ['<print new-system="yes"/>'] * (heads_a_row and not shares_a_line)
        parts.append(_left_barline(measure, opens_ending))
        parts.append(self._attributes(index))
        if begins and begins.name:
            parts.append(_direction(f'<rehearsal enclosure="square">{escape(printable(begins.name))}</rehearsal>'))
        if tempo := (begins.tempo if begins else None) if index else self.sheet.tempo:
            parts.append(_tempo(tempo))
        parts += self._slashes(measure, restates=heads_a_row or opens_ending)
        parts.append(_right_barline(measure, after[0] if after else None, id(measure) in self.section_ends))
        implicit = ' implicit="yes"' * (measure.length < measure.meter.length)
        return f'<measure number="{measure.number}"{implicit}>{"".join(parts)}</measure>'

    def _attributes(self, index: int) -> str:
        meter, parts = self.bars[index].meter, [f"<divisions>{QUARTER}</divisions>"] * (index == 0)
        if key := self.signatures.get(index):
            self.signature = key
            mode = key.mode or ("minor" if key.minor else "major")
            parts.append(f"<key><fifths>{_sharps(key)}</fifths><mode>{mode}</mode></key>")
        if index == 0 or meter != self.meter or self.bars[index].new_meter:
            self.meter = meter
            parts.append(f"<time><beats>{meter.numerator}</beats><beat-type>{meter.denominator}</beat-type></time>")
        parts += ["<clef><sign>G</sign><line>2</line></clef>"] * (index == 0)
        return f"<attributes>{''.join(parts)}</attributes>" if parts else ""

    def _slashes(self, measure: Measure, restates: bool) -> Iterator[str]:
        label, beat, sounding = self.sheet.label, measure.meter.beat, False
        for (at, cell), (stop, _) in pairwise([*measure.beats(), (measure.length, None)]):
            marks = lyric = ""
            if cell:
                sounding = cell.named is not None
            if cell and (restates or not cell.held or len(measure.cells) > 1):
                if not cell.named:
                    yield NO_CHORD + _direction(f"<words>{words.SILENCE}</words>")
                else:
                    if cell.new_key:
                        yield _direction(f'<words font-style="italic">{key_name(cell.named.key)}</words>')
                    if label in ("both", "symbol"):
                        yield harmony(cell.named.symbol)
                    if label != "symbol":
                        lyric = f"<lyric><text>{label_lines(cell.named, label)[-1]}</text></lyric>"
                    marks = (
                        '<notations><articulations><accent placement="above"/></articulations></notations>'
                        * cell.pushed
                    )
            if len(measure.cells) == 1 and not sounding and measure.length == measure.meter.length:
                yield f'<note><rest measure="yes"/><duration>{measure.length}</duration></note>'
                return
            for length in _note_lengths(stop - at):
                value = f"<duration>{length}</duration><type>{_VALUES[length]}</type>{'<dot/>' * (length % 3 == 0)}"
                if sounding:
                    # Whole beats are bare slashes. A beat that a chord divides shows its rhythm.
                    stem = "none" if length == beat else "down"
                    brackets = ' parentheses="yes"' * bool(cell and cell.doubtful)
                    head = f"<stem>{stem}</stem><notehead{brackets}>slash</notehead>"
                    yield f'<note dynamics="0">{self._middle_line()}{value}{head}{marks}{lyric}</note>'
                else:
                    yield f"<note><rest/>{value}</note>"
                marks, lyric, cell = "", "", None

    def _middle_line(self) -> str:
        """B as the signature has it, so that no slash gets an accidental."""
        sharps = _sharps(self.signature)
        alter = "<alter>-1</alter>" if sharps < 0 else "<alter>1</alter>" if sharps == _MOST_ACCIDENTALS else ""
        return f"<pitch><step>B</step>{alter}<octave>4</octave></pitch>"


def _systems(block: Block, per_row: int) -> list[list[Measure]]:
    """A notation program stretches each line across the page, so a bar or two left over join the line before."""
    systems: list[list[Measure]] = []
    for row in block.rows(per_row):
        if systems and len(row) <= PHRASE // 2:
            systems[-1] += row
        else:
            systems.append(row)
    return systems


def _note_lengths(length: int) -> Iterator[int]:
    while length:
        value = next(value for value in _VALUES if value <= length)
        yield value
        length -= value


def _sharps(key: Key) -> int:
    sharps = key.sharps + (MODES[key.mode][1] if key.mode else 0)
    return sharps if abs(sharps) <= _MOST_ACCIDENTALS else key.sharps


def _signatures(bars: list[Measure], home: Key) -> dict[int, Key]:
    """By the index of the bar that each stands in."""
    keys, key = [], home
    for measure in bars:
        key = next((cell.named.key for cell in reversed(measure.cells) if cell.named), key)
        keys.append(key)
    signatures, index, current = {0: home}, 0, home
    for key, run in groupby(keys):
        length = len(list(run))
        if key != current and (length >= _BARS_FOR_A_SIGNATURE or (index + length == len(keys) and length >= PHRASE)):
            signatures[index] = current = key
        index += length
    return signatures


def _direction(content: str, sound: str = "") -> str:
    return f'<direction placement="above"><direction-type>{content}</direction-type>{sound}</direction>'


def _tempo(tempo: Tempo) -> str:
    unit = "half" if tempo.beat == WHOLE // 2 else "quarter"
    beat = f"<beat-unit>{unit}</beat-unit>{'<beat-unit-dot/>' * (tempo.beat % 3 == 0)}"
    mark = f'<metronome default-y="50">{beat}'
    mark += f"<per-minute>{'' if tempo.is_steady else 'c. '}{tempo.per_minute}</per-minute></metronome>"
    return _direction(mark, f'<sound tempo="{tempo.per_minute * tempo.beat / QUARTER:g}"/>')


def _ending(measure: Measure, kind: str) -> str:
    numbers, text = ", ".join(map(str, measure.ending)), measure.ending_name * (kind == "start")
    return f'<ending number="{numbers}" type="{kind}">{text}</ending>'


def _left_barline(measure: Measure, opens_ending: bool) -> str:
    if measure.opens:
        return '<barline location="left"><bar-style>heavy-light</bar-style><repeat direction="forward"/></barline>'
    return f'<barline location="left">{_ending(measure, "start")}</barline>' if opens_ending else ""


def _right_barline(measure: Measure, following: Measure | None, ends_section: bool) -> str:
    ends = bool(measure.ending) and (not following or following.ending != measure.ending)
    ending = _ending(measure, "stop" if measure.times else "discontinue") if ends else ""
    repeat = f'<repeat direction="backward" times="{measure.times}"/>' if measure.times else ""
    line = "light-heavy" if repeat or not following else "light-light" if ends_section else ""
    style = line and f"<bar-style>{line}</bar-style>"
    # Programs play a repeat's count, but few print it.
    count = _direction(f'<words halign="right" font-weight="bold">x{measure.times}</words>') * (measure.times > 2)
    return count + (f'<barline location="right">{style}{ending}{repeat}</barline>' if style or ending else "")
