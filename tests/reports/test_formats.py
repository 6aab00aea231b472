import csv
import json
import shutil
import subprocess
from importlib import resources
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import mir_eval
import music21
import pytest

from harmonize.midi.container import read_midi
from harmonize.midi.reading import load_song
from tests.builders import CLEAN, QUIRKS, block_chords, meter, midi_file, note_events, timed_events, with_mido

PHRASE = [(48, 64, 67), (53, 65, 69), (55, 62, 65, 71), (48, 64, 72)]


def annotate(cli, source, *options):
    ended = cli("analyze", source, "-o", "-", "-f", "midi", *options)
    assert ended.status == 0
    return ended.data


def texts(data, kind="lyrics"):
    return [message.text for message in with_mido(data).tracks[-1] if message.type == kind]


def test_reports_follow_the_schema(cli):
    schema = json.loads((resources.files("harmonize") / "report.schema.json").read_text())
    names = [
        CLEAN,
        QUIRKS / "web_page.mid",
        QUIRKS / "drums_only.mid",
        QUIRKS / "hanging_last_chord.mid",
        "missing.mid",
    ]
    Path("short.mid").write_bytes(midi_file(note_events(block_chords(PHRASE))))
    for only in ((), ("--only", "harmony"), ("--only", "authorship")):
        reports = cli("analyze", *names, "short.mid", "--json", *only).reports
        assert [report["status"] for report in reports] == ["ok", "error", "empty", "ok", "error", "ok"]
        for report in reports:
            jsonschema.validate(report, schema)
            assert list(report) == list(schema["properties"])


def test_csv_lab_and_json_agree(cli):
    cli("analyze", CLEAN, QUIRKS / "leading_silence.mid", "-f", "csv,json,lab")
    chords = json.loads(Path("harmonized/leading_silence.report.json").read_text())["chords"]
    rows = list(csv.DictReader(Path("harmonized/leading_silence.chords.csv").read_text().splitlines()))
    for row, chord in zip(rows, chords, strict=True):
        listed = {
            "extensions": chord["extensions"],
            "alternatives": [other["symbol"] for other in chord["alternatives"]],
        }
        assert row == {name: " ".join(listed[name]) if name in listed else str(value) for name, value in chord.items()}
    intervals, labels = mir_eval.io.load_labeled_intervals("harmonized/leading_silence.lab")
    assert labels == ["N", *(chord["harte"] for chord in chords)]
    assert intervals[1:].tolist() == [[chord["start_seconds"], chord["end_seconds"]] for chord in chords]


def test_one_lyric_per_chord_and_each_on_a_note(cli, analyzer):
    source = QUIRKS / "humanised.mid"
    copy, chords = annotate(cli, source), analyzer.analyze(source).chords
    assert with_mido(copy).tracks[-1].name == "harmonize"
    first, *rest = (f"{chord.symbol} ({chord.roman}) " for chord in chords)
    assert texts(copy) == [f"F major: {first}", *rest]
    onsets = set(load_song(copy).notes["start"].tolist())
    assert {tick for tick, event in timed_events(copy)[-1] if event.startswith(b"\xff\x05")} <= onsets


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ((), "G7/B (V65/V) "),
        (("--label", "symbol"), "G7/B "),
        (("--label", "roman"), "V65/V "),
        (("--no-slash",), "G7 on B (V65 of V) "),
    ],
)
def test_label_styles(cli, options, text):
    assert text in texts(annotate(cli, CLEAN, *options))


def harte_classes(label):
    root, intervals, _ = mir_eval.chord.encode(label, reduce_extended_chords=True)
    return {(root + step) % 12 for step in intervals.nonzero()[0].tolist()}


def test_markers_xf_and_block_chords(cli, analyzer):
    copy, chords = annotate(cli, CLEAN, "--embed", "markers,xf,notes"), analyzer.analyze(CLEAN).chords
    assert (texts(copy), len(texts(copy, "marker"))) == ([], len(chords))
    ours = timed_events(copy)[-1]
    assert (12480, bytes.fromhex("ff7f07437b01 35 13 37 7f")) in ours  # G7/B
    played = [(tick, event) for tick, event in ours if event[0] & 0xF0 == 0x90]
    assert not {event[0] & 15 for _, event in played} & {9, *read_midi(CLEAN.read_bytes()).events.channel.tolist()}
    for chord in chords:
        assert {event[1] % 12 for tick, event in played if tick == chord.start_tick} == harte_classes(chord.harte)


def test_block_chords_take_a_new_port_when_no_channel_is_free(cli):
    Path("full.mid").write_bytes(midi_file(*(note_events(block_chords(PHRASE), channel) for channel in range(16))))
    assert (0, b"\xff\x21\x01\x01") in timed_events(annotate(cli, "full.mid", "--embed", "notes"))[-1]


def _up(chords, semitones):
    return [[pitch + semitones for pitch in chord] for chord in chords]


SCORES = {
    "pickup and meter changes": [
        *((0, meter(1, 4)), (480, meter(3, 4)), (6240, meter(6, 8)), (9120, meter(3, 8)), (10560, meter(2, 2))),
        *note_events(block_chords(PHRASE[2:3], 480) + block_chords(PHRASE, 1440, 480)),
        *note_events(
            block_chords(PHRASE, 720, 6240) + block_chords(PHRASE[:3], 480, 9120) + block_chords(PHRASE, 960, 10560)
        ),
    ],
    "silence and a change of key": note_events(
        block_chords(PHRASE * 4, 960, 4320) + block_chords(_up(PHRASE, 3) * 4, 960, 26880)
    ),
    "held chords": note_events(block_chords(PHRASE, 5760)),
}


@pytest.mark.parametrize("name", SCORES)
def test_music21_reads_the_roman_text(cli, analyzer, name):
    Path("piece.mid").write_bytes(midi_file(SCORES[name]))
    score = music21.converter.parse(cli("analyze", "piece.mid", "-o", "-", "-f", "rntxt").out, format="romantext")
    read = {float(numeral.getOffsetInHierarchy(score)): numeral for numeral in score[music21.roman.RomanNumeral]}
    for chord in analyzer.analyze("piece.mid").chords:
        numeral = read[chord.start_tick / 480]
        assert (numeral.measureNumber, float(numeral.beat)) == (chord.bar, pytest.approx(chord.beat, abs=1e-3))
        assert numeral.key.name.replace("-", "b") == chord.key
        assert set(numeral.pitchClasses) == harte_classes(chord.harte)


@pytest.mark.skipif(not shutil.which("mscore3"), reason="needs MuseScore 3")
@pytest.mark.parametrize("name", ["clean.mid", "humanised.mid"])
def test_musescore_shows_every_label(cli, monkeypatch, tmp_path, name):
    copy = annotate(cli, QUIRKS / name, "--embed", "lyrics,xf")
    Path("copy.mid").write_bytes(copy)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    monkeypatch.setenv("HOME", str(tmp_path))
    subprocess.run(["mscore3", "-o", "copy.musicxml", "copy.mid"], check=True, capture_output=True, timeout=120)
    score = ElementTree.parse("copy.musicxml")
    # MuseScore repeats a lyric for each voice that starts on its tick, so count the notes that carry one.
    shown = [note.findtext("lyric/text") for note in score.iter("note") if note.find("lyric") is not None]
    assert shown == texts(copy)
    assert len(list(score.iter("harmony"))) == len(texts(copy))
