import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from harmonize.errors import HarmonizeError
from harmonize.theory.key import Key
from harmonize.theory.symbol_reading import read_symbol
from harmonize.training.harmony.corpora import aligned, mma, progressions
from harmonize.training.harmony.corpora.harte import read_harte
from harmonize.training.harmony.corpora.karaoke import read_chord
from harmonize.training.harmony.corpora.labelled import Label
from harmonize.training.lists import read_list
from tests.builders import block_chords, meta, midi_file, note_events

needs_mma = pytest.mark.skipif(not shutil.which("mma"), reason="needs the program mma")


def chord(symbol):
    return None if symbol == "N" else read_symbol(symbol).chord


def labels(*stretches):
    """From pairs of a key and words like `Am:4`, which give a chord and its beats."""
    made, tick = [], 0
    for key, words in zip(stretches[::2], stretches[1::2], strict=True):
        for symbol, beats in (word.split(":") for word in words.split()):
            made.append(Label(tick, tick := tick + round(480 * float(beats)), key and Key.parse(key), chord(symbol)))
    return made


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(path, text, title=""):
    return progressions.read_progression(Path(), write(path, text), title)


def test_harte_labels():
    pairs = "C:maj/2=C/D Bb:5=Bb5 G:13=G13 D:sus4(b7,9)=D9sus4 A:min6/b3=Am6/C N=N X=N C:1/1=N C:what=N"
    for label, symbol in (pair.split("=") for pair in pairs.split()):
        assert read_harte(label) == chord(symbol), label


def test_karaoke_dialects():
    pairs = "%F7+=Fmaj7|Bb4/D=Bbsus4/D|G4_7=G7sus4|C5#=Caug|C #5=Caug|Bm7/5b=Bm7b5|A  min_7th=Am7|Em7M=Em(maj7)|chord=N"
    for text, symbol in (pair.split("=") for pair in pairs.split("|")):
        assert read_chord(text.encode()) == chord(symbol), text
    assert read_chord(b"\x00\x20\x24\x00\x01D7_9b\n\xf7") == chord("D7b9")


def test_billboard_repeats_odd_bars_and_changes_of_tonic():
    text = (
        "# metre: 4/4\n# tonic: A\n\n0.0\tsilence\n1.0\tA, intro, | N | A:min . . G:maj | x2, (guitar)\n"
        "9.0\t| (2/4) F:maj |\n# tonic: C\n11.0\tB, chorus, | C:maj G:7/3 |\n13.0\tend\n"
    )
    song = read("cocopops/0001.txt", text)
    assert (song.genre, song.beats_per_bar) == ("rock", 4)
    assert song.labels == labels("Am", "Am:3 G:1 N:4 Am:3 G:1 F:4", "C", "C:2 G7/B:2")


def test_the_mode_follows_the_tonic_chord_within_a_song():
    text = "# tonic: E\n0\t| E:min | B:7 | x6\n9\t| E:maj | A:maj | x6\n"
    found = read("cocopops/0001.txt", text).labels
    assert (found[1].key, found[-1].key) == (Key.parse("Em"), Key.parse("E"))


def test_a_power_chord_tonic_takes_its_mode_from_the_other_chords():
    found = read("cocopops/0001.txt", "# tonic: E\n0\t| E:5 | G:maj | C:maj | E:5 |\n").labels
    assert {label.key for label in found} == {Key.parse("Em")}


def test_rolling_stone_spines():
    rows = ["!!!OTL: Song", "**harm **harte", "=1 =1", "*M3/4 *M3/4", "*B-: *B-:", "I B-:maj", ". .", "IVb E-:maj/3"]
    rows += ["=2 =2", ". .", "=3 =3", "r .", "=4 =4", "V7 F:7", "*- *-"]
    song = read("cocopops/song.hum", "\n".join(row.replace(" ", "\t") for row in rows))
    assert (song.beats_per_bar, song.labels) == (3, labels("Bb", "Bb:2 Eb/G:4 N:3 F7:3"))


def test_chords_in_seconds_fall_on_bars():
    beats = [4, 4, 2, 2, 8, 3, 1, 4] * 2
    times = np.cumsum([1.3, *beats]) * 0.47 + np.random.default_rng(0).normal(0, 0.03, len(beats) + 1)
    rows = list(zip(times.tolist(), times[1:].tolist(), ["D:min", "A:7"] * 8, strict=False))
    words = " ".join(f"{symbol}:{count}" for symbol, count in zip(["Dm", "A7"] * 8, beats, strict=True))
    lab = "".join(f"{start}\t{end}\t{name}\n" for start, end, name in [(0, times[0], "N"), *rows])
    assert read("uspop/song.lab", lab).labels == labels(None, words)
    chords = [{"time": start, "duration": end - start, "value": name} for start, end, name in rows]
    annotations = {"chord": chords, "key_mode": [{"time": 0, "duration": 60, "value": "D:minor"}]}
    jams = json.dumps({"annotations": [{"namespace": name, "data": data} for name, data in annotations.items()]})
    assert read("isophonics/song.jams", jams).labels == labels("Dm", words)


def test_ireal_endings_repeats_and_alternatives():
    sections = [
        {"MainSegment": {"Chords": "Gm6,,E07,D7sus"}, "Endings": [{"Chords": "D7(Am7),(D7)"}, {"Chords": "Gm/maj7"}]},
        {"MainSegment": {"Chords": "Cm7,F7"}, "Repeats": 1},
    ]
    tunes = json.dumps([{"Title": "Tune", "Key": "Gmin", "TimeSignature": "4/4", "Sections": sections}])
    chart = read("ireal/tunes.json", tunes, "Tune")
    opening = "Gm6:2 Edim7:1 D7sus4:1"
    assert chart.genre == "jazz"
    assert chart.labels == labels("Gm", f"{opening} D7:4 {opening} Gm(maj7):4 Cm7:2 F7:2 Cm7:2 F7:2")


@pytest.mark.parametrize(
    ("bars", "key", "words"),
    [
        ("Gm7 | C7+ | FM7 | NC | F6 |", "F", "Gm7:4 C7#5:4 Fmaj7:4 N:4 F6:4"),
        ("FM7 | Em7b5 A7 | Dm | Dm |", "Dm", "Fmaj7:4 Em7b5:2 A7:2 Dm:8"),
        ("Fm7 | Bbm7 | C7 | Fm7 |", None, "Fm7:4 Bbm7:4 C7:4 Fm7:4"),
    ],
)
def test_an_imaginary_book_signature_is_major_minor_or_unclear(bars, key, words):
    text = f"Title = Tune\nDBKeySig = F\nTimeSig = 4 4\nBars = 4\n {bars}\n"
    assert read("jazz-progressions/Tune.txt", text).labels == labels(key, words)


def test_places_jump_transpose_and_leave_gaps():
    row = {
        "midi": write("lakh/song.mid", midi_file(note_events(block_chords([[60, 64, 67]] * 4)))),
        "labels": write("cocopops/0001.txt", "# tonic: C\n0\t| C:maj | F:maj | G:7 |\n"),
        "part": "",
        "places": "2x 2@1 1.5 0.5x 4@0^2 4",
    }
    expected = labels("C", "N:2 F:2 G7:1.5 N:0.5", "D", "D:4 G:4")
    assert aligned.read_piece(Path(), row)[1] == [label for label in expected if label.chord]


def test_a_karaoke_file_is_its_own_source():
    lyrics = [(tick, meta(5, text)) for tick, text in enumerate([b"%Am", b"A ", b"%F7+"])]
    midi = write("lakh/song.mid", midi_file(lyrics + note_events(block_chords([[57, 60, 64]] * 2))))
    row = {"midi": midi, "labels": "", "part": "%", "places": "4 4"}
    assert aligned.read_piece(Path(), row)[1] == labels(None, "Am:4 Fmaj7:4")


def test_the_lists_keep_validation_songs_out_of_training():
    sources = {"train": set(), "validation": set()}
    for row in read_list(aligned.LIST):
        sources[row["split"]].add((row["labels"], row["part"]) if row["labels"] else row["midi"])
    for row in read_list(progressions.LIST):
        sources[row["split"]].add((row["path"], row["title"]))
    assert sources["validation"]
    assert not sources["train"] & sources["validation"]
    assert all(len(file.commit) == 40 for file in aligned.files() + progressions.files())


@needs_mma
def test_mma_plays_what_the_labels_say_and_repeats_for_a_seed():
    chart = progressions.Progression("tune", "jazz", 4, labels("C", "C6:4 F#m7b5:2 B7b9:2 Ebm7:4 Ab7:4"))
    first, again = (list(mma.play([chart], 3, seed=1)) for _ in range(2))
    assert [song.notes.tobytes() for _, song, _ in first] == [song.notes.tobytes() for _, song, _ in again]
    assert len(first) == 3
    for _, song, played in first:
        assert played[-1].end == 32 * 4 * 480
        for label in (label for label in played if label.chord):
            assert label.chord == next(one.chord for one in chart.labels if one.start == label.start % (16 * 480))
            held = song.notes[(song.notes["start"] < label.end) & (song.notes["release"] > label.start)]
            assert set(label.chord.all_pitch_classes) - {(label.chord.root + 7) % 12} <= set(held["pitch"] % 12)


def test_a_missing_mma_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(HarmonizeError, match="apt install mma"):
        next(mma.play([], 1, seed=0))
