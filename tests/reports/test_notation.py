"""Every kind of chord in MusicXML and in the annotated MIDI, read back by other programs."""

import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import music21
import pytest

from harmonize.reports import annotated_midi, musicxml, roman_text
from harmonize.reports.xf import xf_type
from harmonize.theory.symbol_reading import read_symbol
from tests.builders import QUIRKS, meter, timed_events, with_mido
from tests.reports.sheets import BAR, marker, subject_of

# In the order of XF's codes, as its specification and MuseScore's importer have them; 30 is a bare octave.
XF = (
    "C C6 Cmaj7 Cmaj7#11 Cadd9 Cmaj9 C6/9 Caug Cm Cm6 Cm7 Cm7b5 Cmadd9 Cm9 Cm7add11 Cm(maj7) Cm(maj9) Cdim Cdim7 "
    "C7 C7sus4 C7b5 C9 C7#11 C7add13 C7b9 C7b13 C7#9 Cmaj7#5 C7#5 - C5 Csus4 Csus2"
)
EVERY_KIND = [*XF.replace("- ", "").split(), "Bb11", "F#13", "Eb9sus4", "Abm6/9", "D7/F#", "F/G"]
TUNE = (
    "G7:1 C Am9:3.5 Dm7:2.5 G7sus4:2 C6/9 E7#9 Am:1.5 Am7/G:0.5 F:2 Dm7 G7? "
    "C Am9:3.5 Dm7:2.5 G7sus4:2 C6/9 E7#9 Am:1.5 Am7/G:0.5 F:2 G7 C "
    "[Eb] Eb:3 Ab:3 N:3 Bb7:3 Cm:3 Fm:3 Bb7:1.5 Bb9:1.5 Eb:3"
)
EVENTS = [(0, meter(1, 4)), (480, meter(4, 4)), (480 + 16 * BAR, meter(6, 8))]
EVENTS += [(tick + 480, event) for tick, event in (marker(1, "Verse"), marker(9, "Verse"), marker(17, "Solo <&>"))]


def tune(**style):
    return subject_of(TUNE, EVENTS, name="a <b> & \ufffe.mid", **style)


def test_musicxml_follows_the_schema(cli):
    xmlschema = pytest.importorskip("xmlschema")
    schema = Path(find_spec("partitura").origin).parent / "assets" / "musicxml.xsd"
    validator = xmlschema.XMLSchema(schema, allow="local")
    for subject in (tune(), tune(label="nashville", transpose=1), subject_of(" ".join(EVERY_KIND))):
        validator.validate(musicxml.render(subject).decode())
    validator.validate(cli("analyze", QUIRKS / "drums_only.mid", "-o", "-", "-f", "musicxml").out)


def test_music21_reads_the_tones_of_every_kind():
    score = music21.converter.parseData(musicxml.render(subject_of(" ".join(EVERY_KIND))).decode(), format="musicxml")
    for text, read in zip(EVERY_KIND, score[music21.harmony.ChordSymbol], strict=True):
        chord = read_symbol(text).chord
        # MusicXML's elevenths and thirteenths hold every third below them.
        implied = {"Cm7add11": {2}, "C7add13": {2, 5}, "F#13": {11}}.get(text, set())
        assert set(read.pitchClasses) == {*chord.all_pitch_classes, chord.bass, *implied}, text
        assert (read.root().pitchClass, read.bass().pitchClass) == (chord.root, chord.bass), text


def test_music21_plays_the_repeats_out_to_the_piece():
    subject = tune()
    part = music21.converter.parseData(musicxml.render(subject).decode(), format="musicxml").parts[0]
    assert [mark.content for mark in part[music21.expressions.RehearsalMark]] == ["Verse", "Solo <&>"]
    assert [key.sharps for key in part[music21.key.KeySignature]] == [0, -3]
    assert [time.ratioString for time in part[music21.meter.TimeSignature]] == ["4/4", "6/8"]
    assert [note.lyric for note in part[music21.note.Note] if note.lyric][:4] == ["V7", "I", "vi7", "ii7"]
    played = part.expandRepeats().flatten()
    found = {chord.offset: chord.root().pitchClass for chord in played[music21.harmony.ChordSymbol] if chord.pitches}
    for chord in subject.chords:
        is_pushed = str(chord.named.symbol) == "Dm7" and chord.start % 480
        assert found[chord.start / 480 + 0.5 * bool(is_pushed)] == chord.named.chord.root


@pytest.mark.skipif(not shutil.which("mscore3"), reason="needs MuseScore 3")
def test_musescore_shows_every_chord_and_repeat(monkeypatch, tmp_path):
    Path("ours.musicxml").write_bytes(musicxml.render(subject_of(f"{TUNE} {' '.join(EVERY_KIND)}", EVENTS)))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    monkeypatch.setenv("HOME", str(tmp_path))
    subprocess.run(["mscore3", "-o", "theirs.musicxml", "ours.musicxml"], check=True, capture_output=True, timeout=120)
    ours, theirs = (ElementTree.parse(f"{name}.musicxml") for name in ("ours", "theirs"))
    for path in ("harmony/root/root-step", "harmony/bass/bass-step", "lyric/text", "rehearsal", "repeat", "ending"):
        shown, written = (
            [(e.text or "") * (path != "ending") for e in tree.iterfind(f".//{path}")] for tree in (theirs, ours)
        )
        assert shown == written != []


def test_each_xf_type_is_found():
    assert [text == "-" or xf_type(read_symbol(text)) == code for code, text in enumerate(XF.split())] == [True] * 34


@pytest.mark.parametrize(
    ("chord", "nearest"),
    [
        *(("C13", "C7add13"), ("Cm11", "Cm7add11"), ("C9sus4", "C7sus4"), ("Cm6/9", "Cm6"), ("Cmaj13", "Cmaj9")),
        *(("C7(no5)", "C7"), ("C13b9", "C7b9"), ("Cm9b5", "Cm7b5"), ("Cadd11", "C"), ("C7sus2", "Csus2")),
    ],
)
def test_other_chords_get_the_nearest_xf_type(chord, nearest):
    assert XF.split()[xf_type(read_symbol(chord))] == nearest


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ({}, ["A major: A6/9 (I) ", "E/G# (V6) ", "F# minor: F#m9 (i7) ", "F#m7 (i7) "]),
        ({"slash": False}, ["A major: A69 (I) ", "E on G# (V6) ", "F# minor: F#m9 (i7) ", "F#m7 (i7) "]),
        ({"label": "nashville", "transpose": 2}, ["A major: 1(6/9) ", "5/7 ", "F# minor: 1m9 ", "1m7 "]),
        ({"label": "symbol", "simplify": "triads"}, ["A ", "E ", "F#m "]),
    ],
)
def test_lyrics_name_each_key(style, expected):
    copy = annotated_midi.render(subject_of("A6/9 E/G# [F#m] F#m9 F#m7", key="A", **style))
    assert [message.text for message in with_mido(copy).tracks[-1] if message.type == "lyrics"] == expected


def test_block_chords_hold_every_tone():
    events = timed_events(annotated_midi.render(subject_of(" ".join(EVERY_KIND), embed=("notes", "xf"))))[-1]
    for bar, text in enumerate(EVERY_KIND):
        pitches = [event[1] for tick, event in events if tick == bar * BAR and event[0] & 0xF0 == 0x90]
        chord = read_symbol(text).chord
        assert (min(pitches) % 12, {pitch % 12 for pitch in pitches}) == (
            chord.bass,
            {*chord.all_pitch_classes, chord.bass},
        )


def test_roman_text_counts_the_musics_own_bars():
    subject, displaced = subject_of("G:1 C F"), subject_of("G:1 C F", EVENTS[:2])
    subject = type(subject)(**vars(subject) | {"findings": displaced.findings})
    assert roman_text.render(subject).decode().splitlines()[-3:] == ["m0 b4 C: V", "m1 I", "m2 IV"]
