"""A corrected chords.csv, for `--chords` and as labels."""

import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from harmonize.corrections.applying import corrected
from harmonize.corrections.reading import read_corrections
from harmonize.errors import HarmonizeError
from harmonize.evaluation.harmony_metrics import spans_of_chords
from harmonize.evaluation.labelled_folder import find_sets, read_labels
from harmonize.reports import chords_csv
from harmonize.theory.key import Key
from tests.builders import CLEAN, ROOT
from tests.reports.sheets import BAR, subject_of

SONG = "C G/B Am9 D7 C/G:2 G7:2 C N N F C6/9"


def table_of(subject, edits=None, delete=(), path="song.csv"):
    rows = list(csv.DictReader(io.StringIO(chords_csv.render(subject).decode())))
    for row, cells in (edits or {}).items():
        rows[row] |= cells
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row for index, row in enumerate(rows) if index not in delete)
    return path


def correct(edits=None, delete=(), text=SONG, key="C"):
    subject = subject_of(text, key=key)
    return corrected(subject.findings, subject.song, read_corrections(table_of(subject, edits, delete)))


def names(findings):
    return [f"{chord.named.symbol} {chord.named.numeral}" for chord in findings.chords]


def bars(findings):
    return [(chord.start / BAR, chord.end / BAR) for chord in findings.chords]


@pytest.mark.parametrize(("text", "key"), [(SONG, "C"), ("Dm7 G Dm7 A5 Bb13", "D dorian")])
def test_an_unedited_table_changes_nothing(text, key):
    found = subject_of(text, key=key).findings
    assert replace(correct(text=text, key=key), pulse=found.pulse) == found


def test_an_edited_symbol_wins_and_the_rest_is_derived():
    findings = correct({1: {"symbol": "e7♭9/G♯"}, 7: {"symbol": "A#"}})
    assert names(findings)[:3] == ["C I", "E7b9/G# V65/vi", "Am9 vi7"]
    assert names(findings)[7] == "A# #VI"
    assert [chord.confidence for chord in findings.chords[:3]] == [0.9, 1, 0.9]
    assert names(correct({5: {"symbol": "F"}}))[4] == "C/G I64"


def test_edited_keys_give_new_numerals_and_a_new_home():
    findings = correct({row: {"key": "G"} for row in range(8)})
    assert (findings.key, names(findings)[:4]) == (Key.parse("G"), ["C IV", "G/B I6", "Am9 ii7", "D7 V7"])
    findings = correct({3: {"key": "G major"}})
    assert (findings.key, names(findings)[2:5]) == (Key.parse("C"), ["Am9 vi7", "D7 V7", "C/G Cad64"])


def test_a_mode_needs_naming_only_once():
    findings = correct({0: {"key": "C lydian"}})
    assert {chord.named.key for chord in findings.chords} == {findings.key} == {Key.parse("C lydian")}


def test_roots_with_double_sharps_keep_their_numerals():
    subject = subject_of("G#m Gdim7 G#m", key="G#m")
    assert correct(text="G#m Gdim7 G#m", key="G#m").chords[1].named.numeral == subject.chords[1].named.numeral
    assert str(subject.chords[1].named.numeral) == "viio7"


def test_root_and_quality_may_be_edited_instead():
    assert names(correct({0: {"root": "E♭", "bass": "Eb", "quality": "maj7"}}))[0] == "Ebmaj7 bIIImaj7"


@pytest.mark.parametrize(
    ("row", "neighbour", "expected"),
    [(1, 0, (0, 2)), (0, 0, (0, 2)), (6, 5, (4.5, 6)), (7, 7, (8, 10)), (8, 7, (8, 10))],
)
def test_a_neighbour_takes_the_place_of_a_deleted_row_but_not_of_a_rest(row, neighbour, expected):
    found = bars(correct(delete=[row]))
    assert found[neighbour] == expected
    assert sum(end - start for start, end in found) == 8


def test_n_is_silence_and_a_new_row_needs_only_its_beat():
    assert bars(correct({1: {"symbol": "N.C."}}))[:2] == [(0, 1), (2, 3)]
    path = Path(table_of(subject := subject_of(SONG)))
    path.write_text(path.read_text() + "1,3,,,,,,,,Em\n")
    findings = corrected(subject.findings, subject.song, read_corrections(str(path)))
    assert (bars(findings)[:3], names(findings)[1]) == ([(0, 0.5), (0.5, 1), (1, 2)], "Em iii")
    assert bars(correct({1: {"start_seconds": "2,5"}}))[:2] == [(0, 1.25), (1.25, 2)]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"symbol": "Hm"}, "'Hm' is not a chord symbol"),
        ({"symbol": ""}, "names no chord"),
        ({"key": "C lydia"}, "is not a key"),
        ({"start_seconds": "0:04"}, "start_seconds is '0:04'"),
        ({"end_seconds": "1"}, "ends before it begins"),
        ({"beat": "3"}, "name different places"),
        ({"confidence": "90"}, "from 0 to 1"),
        ({"bar": "2", "start_tick": "1920", "start_seconds": "2"}, "begins with that of line 3"),
    ],
)
def test_a_bad_cell_is_an_error_with_its_line(cells, cause):
    with pytest.raises(HarmonizeError, match=f"song.csv, line 4: .*{cause}"):
        correct({2: cells})


def test_every_output_follows(cli):
    song, options = ROOT / "examples" / "slow-tide.mid", ("-f", "midi,csv,json,lab,rntxt,html,chart,musicxml")
    options += ("--only", "harmony")
    cli("analyze", song, *options)
    path = Path("harmonized/slow-tide.chords.csv")
    rows = list(csv.reader(path.read_text().splitlines()))
    for symbol, harte in (("Dbm6", "Db:min6"), ("Ebm6", "Eb:min6")):
        rows[2][rows[0].index("symbol")] = symbol
        path.write_text("\ufeff" + "".join(";".join(row).replace(".", ",") + "\r\n" for row in rows), encoding="utf-8")
        ended = cli("analyze", song, *options, "--chords", path, "--resume")
        assert (ended.status, symbol in ended.out) == (0, True)
        for suffix, text in {"annotated.mid": symbol, "html": symbol, "lab": harte, "musicxml": "minor-sixth"}.items():
            assert text.encode() in Path(f"harmonized/slow-tide.{suffix}").read_bytes()
    assert json.loads(Path("harmonized/slow-tide.report.json").read_text())["chords"][1]["roman"] == "bvii"
    assert "one input" in cli("analyze", song, CLEAN, "--chords", path).err
    assert cli("analyze", song, "--chords", "missing.csv").status == 2


@pytest.mark.parametrize("name", ["song.chords.csv", "song.CSV"])
def test_the_same_file_gives_the_same_labels(name):
    subject = subject_of(SONG)
    Path("song.mid").write_bytes(subject.midi.data)
    table = read_corrections(table_of(subject, {1: {"symbol": "E7"}, 7: {"key": "F"}}, [3], name))
    chords = corrected(subject.findings, subject.song, table).chords
    expected = spans_of_chords(tuple(chord._replace(confidence=0) for chord in chords), subject.song.timeline.seconds)
    assert list(find_sets(Path()).values()) == [[Path("song.mid")]]
    assert np.array_equal(read_labels(Path("song.mid")), expected)
    table_of(subject, path="song.csv")
    with pytest.raises(HarmonizeError, match="both label"):
        read_labels(Path("song.mid"))


def test_plain_labels_take_signs_and_silence_but_not_milliseconds():
    Path("song.mid").write_bytes(subject_of(SONG).midi.data)
    text = "start_seconds,end_seconds,key,tonicized,root,quality,bass\n0,2{0},E♭ major,E♭,B♭,7,D\n2{0},4{0},,,N,,\n"
    Path("song.csv").write_text(text.format(""), encoding="utf-8")
    assert read_labels(Path("song.mid"))[["start", "end", "tonicized", "root"]].tolist() == [(0, 2, 3, 10)]
    Path("song.csv").write_text(text.format("000"), encoding="utf-8")
    with pytest.raises(HarmonizeError, match="not milliseconds"):
        read_labels(Path("song.mid"))
