"""Every file in data/quirks gives the result that its row in expected.csv asks for."""

import csv
import shutil
import struct

import mido
import numpy as np
import pytest

from harmonize import HarmonizeError
from harmonize.midi.container import read_midi
from harmonize.midi.reading import load_song
from tests.builders import CLEAN, QUIRKS, timed_events

ROWS = list(csv.DictReader((QUIRKS / "expected.csv").read_text(encoding="utf-8").splitlines()))
SAME = [row["file"] for row in ROWS if row["expected"] == "same"]
QUARTERS = np.arange(0.125, 64, 0.25)


def labels_at(result, ticks):
    starts = [chord.start_tick for chord in result.chords]
    chords = [result.chords[index] for index in np.searchsorted(starts, ticks, side="right") - 1]
    return [
        (chord.key, chord.roman) if tick < chord.end_tick else None for chord, tick in zip(chords, ticks, strict=True)
    ]


def agreement(result, expected, ticks):
    return np.mean([ours == theirs for ours, theirs in zip(labels_at(result, ticks), expected, strict=True)])


@pytest.fixture(scope="module")
def clean(analyzer):
    return analyzer.analyze(CLEAN)


def test_clean_matches_its_analysis(clean):
    rows = csv.DictReader((QUIRKS / "clean_analysis.csv").read_text().splitlines())
    expected = [
        (f"{row['key']} major", row["roman"].replace("I64", "Cad64"))
        for row in rows
        for _ in range(4 * int(row["quarters"]))
    ]
    assert agreement(clean, expected, QUARTERS * 480) >= 0.9


@pytest.mark.parametrize("name", [*SAME, "negative_delta.mid", "hanging_bass_note.mid", "coarse_tuning.mid"])
def test_same_keys_and_numerals(analyzer, clean, name):
    result = analyzer.analyze(QUIRKS / name)
    assert result.key == "F major"
    assert agreement(result, labels_at(clean, QUARTERS * 480), QUARTERS * result.ticks_per_beat) >= 0.95


@pytest.mark.parametrize(
    ("name", "ticks"), [("leading_silence.mid", (QUARTERS + 8) * 480), ("off_grid.mid", QUARTERS * 557)]
)
def test_same_labels_at_other_times(analyzer, clean, name, ticks):
    assert agreement(analyzer.analyze(QUIRKS / name), labels_at(clean, QUARTERS * 480), ticks) >= 0.95


def test_smpte_time_gives_the_same_seconds(analyzer, clean):
    def timed(result):
        return [(chord.roman, chord.bar, chord.beat, round(chord.start_seconds, 2)) for chord in result.chords]

    assert timed(analyzer.analyze(QUIRKS / "smpte_division.mid")) == timed(clean)


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("type2_two_sequences.mid", "several_sequences", "type 2"),
        ("ppq_zero.mid", "no_time_base", "division is 0"),
        ("zero_bytes.mid", "not_midi", "empty"),
        ("web_page.mid", "not_midi", "web page"),
        ("header_only.mid", "no_tracks", "no tracks"),
        ("cut_in_half.mid", "truncated", "cut short"),
        ("._clean.mid", "not_midi", "AppleDouble"),
        ("stray_far_note.mid", "too_large", "12 hours"),
    ],
)
def test_refusals_name_the_cause(analyzer, name, code, cause):
    with pytest.raises(HarmonizeError, match=cause) as raised:
        analyzer.analyze(QUIRKS / name)
    assert raised.value.code == code


@pytest.mark.parametrize("name", ["no_notes.mid", "drums_only.mid"])
def test_nothing_is_invented_for_an_empty_file(analyzer, name):
    result = analyzer.analyze(QUIRKS / name)
    assert (result.status, result.key, result.chords, result.authorship) == ("empty", None, (), None)


def test_copies_keep_everything_and_annotating_twice_changes_nothing(cli, tmp_path):
    embed = ("--embed", "lyrics,markers,xf,notes", "-f", "midi", "--only", "harmony", "-j", "1")
    assert cli("analyze", *(QUIRKS / name for name in SAME), "-o", "once", *embed).status == 0
    (tmp_path / "copies").mkdir()
    for name in SAME:
        original, copy = (QUIRKS / name).read_bytes(), tmp_path / "once" / f"{name.removesuffix('.mid')}.annotated.mid"
        shutil.copy(copy, tmp_path / "copies" / name)
        source = read_midi(original)
        assert all(source.data[track.start : track.end] in copy.read_bytes() for track in source.tracks), name
        assert np.array_equal(load_song(copy.read_bytes()).notes, load_song(original).notes), name
        assert struct.unpack(">HH", copy.read_bytes()[8:12]) == (1, len(source.tracks) + 1), name
        try:
            before = timed_events(original)
        except OSError, EOFError, ValueError, IndexError, mido.KeySignatureError:
            continue
        assert timed_events(copy.read_bytes())[: len(before)] == before, name

    assert cli("analyze", "copies", "-o", "twice", *embed).status == 0
    for copy in (tmp_path / "once").glob("*.mid"):
        assert (tmp_path / "twice" / copy.name).read_bytes() == copy.read_bytes(), copy.name
    foreign = (QUIRKS / "unknown_chunk_after.mid").read_bytes()
    assert (
        (tmp_path / "once/unknown_chunk_after.annotated.mid").read_bytes().endswith(foreign[len(CLEAN.read_bytes()) :])
    )
