"""Sections, and the lead sheet as text."""

import random
from pathlib import Path

import pytest

from harmonize.reports import chart
from harmonize.reports.sheet.building import build_sheet
from harmonize.theory.key import Key
from tests.builders import CLEAN, ROOT, meta, meter
from tests.reports.sheets import BAR, lines, marker, subject_of

A, B = "C Am F G C Am Dm G ", "E7 E7 A7 A7 D7 D7 G7 G7 "
BLUES = "C7 C7 C7 C7 F7 F7 C7 C7 G7 F7 C7 G7 "


def form(text, events=(), melody=None):
    return [tuple(vars(section).values()) for section in subject_of(text, events, melody=melody).analysis.sections]


@pytest.mark.parametrize("melody", [None, 1])
@pytest.mark.parametrize(
    ("text", "names", "length"),
    [(A + A.replace("Dm G", "G C") + B + A, "AABA", 8), (BLUES * 3, "AAA", 12), ((A + B) * 3, "ABABAB", 8)],
)
def test_sections_are_lettered_from_repeats(text, names, length, melody):
    assert form(text, melody=melody) == [(name, 1 + n * length, (n + 1) * length) for n, name in enumerate(names)]


def test_a_long_piece_is_covered_to_its_last_bar():
    sections = form((A + B) * 45)
    assert sections == [("AB"[n % 2], 8 * n + 1, 8 * n + 8) for n in range(90)]


def test_markers_name_the_sections():
    credits = [marker(1, "My Song"), marker(1, "Sequenced by X"), marker(1, "loopStart")]
    events = [*credits, marker(1, "Verse 1"), (8 * BAR - 100, meta(6, b"Cave theme\0")), marker(17, "Fine")]
    assert form(A + B, events) == [("Verse 1", 1, 8), ("Cave theme", 9, 16)]
    assert form(A + B, [marker(5, "Up"), marker(13, "Down")]) == [("Intro", 1, 4), ("Up", 5, 12), ("Down", 13, 16)]


@pytest.mark.parametrize(
    "events",
    [
        [marker(bar, name) for bar, name in enumerate((A + B).split(), 1)],
        [marker(3, "Note how the left hand walks up to the bridge"), marker(11, "And here it comes down again")],
        [marker(1, "loopStart"), marker(13, "loopEnd")],
    ],
)
def test_other_markers_are_no_sections(events):
    assert form(A + B, events) == [("A", 1, 8), ("B", 9, 16)]


def test_our_own_markers_are_no_sections(cli):
    Path("marked.mid").write_bytes(cli("analyze", CLEAN, "-o", "-", "-f", "midi", "--embed", "markers").data)
    before, after = cli("analyze", CLEAN, "marked.mid", "--json", "--only", "harmony").reports
    assert after["sections"] == before["sections"] != []


def test_a_loop_is_written_once():
    assert lines(A * 20 + "C Am") == [
        "C major, 4/4, 120 bpm",
        "[A]",
        "1 |: C | Am | F | G | C | Am | Dm | G :| x20",
        "[Ending]",
        "161 | C | Am |",
        "xN N times through",
    ]


def test_endings_and_a_section_that_comes_again():
    second = A.replace("Dm G", "G C")
    assert lines(A + second + B + A + B)[1:] == [
        "[A]",
        "1.",
        "1 |: C | Am | F | G | C | Am | Dm | G :| x2",
        "2.",
        "15 | G | C |",
        "[B]",
        "17 | E7 | % | A7 | % | D7 | % | G7 | % |",
        "[A]",
        "25 | C | Am | F | G | C | Am | Dm | G |",
        "[B] as bars 17-24",
        "% bar before again xN N times through 1. 2. endings",
    ]


def test_beats_pushes_and_the_bar_before_again():
    drawn = lines("C:3.5 G:4.5 Am:3 F:1 Am:3 F:5 C:1.5 Dm:0.5 Em:2 N G?", [marker(1, "Verse")])
    assert drawn[2:-1] == ["1 | C | >G | Am . . F | % | F | C . &Dm Em . | N.C. | ?G |"]
    assert drawn[-1] == ". beat % bar before again > pushed early & off the beat ? doubtful N.C. no chord"


def test_a_pickup_a_new_meter_a_new_key_and_a_new_tempo():
    events = [
        (0, meter(1, 4)),
        (480, meter(4, 4)),
        (480 + 4 * BAR, meter(6, 8)),
        (480 + 4 * BAR, meta(0x51, b"\x0f\x42\x40")),
    ]
    events += [(480, meta(6, b"Verse")), (480 + 4 * BAR, meta(6, b"Chorus"))]
    assert lines("G7:1 C F G C [Am] Am:1.5 E:1.5 Am:3 Dm:3 Am:3", events)[:-1] == [
        "C major, 4/4, 120 bpm",
        "0 | G7 |",
        "[Verse]",
        "1 | C | F | G | C |",
        "[Chorus] 60 bpm",
        "[A minor]",
        "5 | 6/8 Am E | Am | Dm | Am |",
    ]


def test_doubt_marks_at_most_a_quarter_of_the_chords():
    *rows, legend = lines("C? Am? F? G? Em? Dm? E7 Bb")
    assert ("".join(rows).count("?"), legend) == (2, "? most doubtful (75% are)")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"label": "nashville"}, "1(6/9) | 5/7 | 6m9 | b7 | 5(7sus4) | 5(7b9) | #4m7b5 | 1maj7"),
        ({"label": "roman"}, "I | V6 | vi7 | bVII | Vsus4 | V7 | "),
        ({"transpose": 3}, "Eb6/9 | Bb/D | Cm9 | Db | Bb7sus4 | Bb7b9 | Am7b5 | Ebmaj7"),
        ({"transpose": Key.parse("F#")}, "F#6/9 | C#/E# | D#m9 | E | C#7sus4 | C#7b9 | B#m7b5 | F#maj7"),
        ({"simplify": "sevenths"}, "C | G/B | Am7 | Bb | G7sus4 | G7 | F#m7b5 | Cmaj7"),
        ({"simplify": "triads", "transpose": -2}, "Bb | F | Gm | Ab | Fsus4 | F | Edim | Bb"),
    ],
)
def test_labels_transposing_and_simplifying(options, expected):
    drawn = lines("C6/9 G/B Am9 Bb G7sus4 G7b9 F#m7b5 Cmaj7", **options)
    assert expected in " | ".join(row.partition("| ")[2].removesuffix(" |") for row in drawn if "|" in row)


def test_the_heading_names_the_title_the_mode_and_a_transposition():
    subject = subject_of("Dm G Dm G", [(0, meta(3, b"Night\x1b Bus"))], key="D dorian", transpose=2)
    assert chart.render(subject).decode().splitlines()[:2] == [
        "Night\\x1b Bus",
        "E dorian (transposed from D dorian), 4/4, 120 bpm",
    ]
    assert build_sheet(subject_of("C", [(0, meta(3, b"Tempo Track"))], name="a/my_song.mid")).title == "my song"


def play(measures):
    """The bars as a player would take them."""
    start, bars = 0, []
    for index, measure in enumerate(measures):
        start = index if measure.opens else start
        bars.append(measure)
        for time in range(2, measure.times + 1):
            bars += [bar for bar in measures[start : index + 1] if not bar.ending or time in bar.ending]
    return bars


@pytest.mark.parametrize("seed", range(40))
def test_playing_the_sheet_gives_back_the_piece(seed):
    rng = random.Random(seed)
    phrases = [rng.choices(["C", "F", "G", "Am"], k=rng.choice([2, 4, 4, 6, 8, 8])) for _ in range(3)]
    chords = [chord for _ in range(8) for chord in rng.choice(phrases) * rng.randint(1, 4)]
    for _ in range(rng.randint(0, 4)):
        chords[rng.randrange(len(chords))] = "E7"
    marked = [marker(bar, rng.choice(["Verse", "Chorus"])) for bar in range(1, len(chords), rng.choice([8, 12]))]
    sheet = build_sheet(subject_of(" ".join(chords), marked * (seed % 2)))

    assert [str(bar.cells[0].named.symbol) for bar in play([m for b in sheet.blocks for m in b.measures])] == chords
    for block in sheet.blocks:
        if recall := block.recall:
            first = block.measures[0].number
            assert (
                chords[recall.first_bar - 1 : recall.last_bar] * (recall.times or 1)
                == chords[first - 1 : block.last_bar]
            )


def test_the_terminal_shows_the_chart_file_and_only_sheets_are_transposed(cli, monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)
    song, formats = ROOT / "examples" / "slow-tide.mid", ("-f", "chart,midi,csv", "--only", "harmony")
    shown = cli("analyze", song, *formats, "-o", "moved", "--transpose", "-2").out
    assert shown == Path("moved/slow-tide.chart.txt").read_text()
    assert shown.startswith("Slow Tide\nEb major (transposed from F major), 4/4, 84 bpm\n\n[Verse]\n")
    cli("analyze", song, *formats)
    for name in ("slow-tide.annotated.mid", "slow-tide.chords.csv"):
        assert Path("moved", name).read_bytes() == Path("harmonized", name).read_bytes()
    assert "takes semitones" in cli("analyze", song, "--transpose", "up").err


def test_a_narrow_terminal_gets_every_chord():
    subject = subject_of("C#m7b5:1 F#7b9/A#:1 Bbmaj7#11:1 Ebm9/Gb:1 C F G " * 2)
    rows = [text for line in chart.chart_lines(subject, 30) if "|" in (text := "".join(word for word, _ in line))]
    assert max(map(len, rows)) <= 30
    assert all("".join(rows).count(word) == 1 for word in ("C#m7b5", "F#7b9/A#", "Bbmaj7#11", "Ebm9/Gb", "x2"))
