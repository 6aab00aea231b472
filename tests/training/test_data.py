"""Downloads, importers and augmentation."""

import io
import zipfile
from pathlib import Path
from random import Random

import numpy as np
import pytest

from harmonize import HarmonizeError
from harmonize.harmony.vocabulary import CHORDS, UNKNOWN
from harmonize.theory.chord import Chord
from harmonize.training.authorship.importers import read_songs
from harmonize.training.downloads import Upstream, locate
from harmonize.training.harmony import augmenting
from harmonize.training.harmony.arranging.composing import Composer
from harmonize.training.harmony.corpora import dilemmadata, pop909, rwc
from harmonize.training.harmony.pieces import chords_of, labels_at, labels_of
from tests.builders import block_chords, meta, midi_file, note_events, notes_of
from tests.servers import serving


def test_downloads_fetch_listed_files_once_and_unpack_only_listed_members(monkeypatch, tmp_path):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        for name in ("in/one.mid", "two.mid", "../../escape.mid"):
            members.writestr(name, name)
    served = {"/a/b/c0/x%20y%21.mid": b"plain", "/a/b/c0/all.zip": archive.getvalue()}
    files = [
        Upstream(f"set/{name}", "a/b", "c0", path)
        for name, path in (("x", "x y!.mid"), ("1", "all.zip!in/one.mid"), ("2", "all.zip!two.mid"))
    ]
    with serving(lambda path: (200, {}, served[path]) if path in served else (404, {}, b"")) as (address, asked):
        monkeypatch.setenv("HARMONIZE_CORPUS_MIRROR", address)
        root = locate(files, None)
        assert locate(files, None) == root
        assert sorted(asked) == sorted(served)
        with pytest.raises(HarmonizeError, match=r"cannot download .*gone\.mid.*404.*--data"):
            locate([Upstream("set/gone", "a/b", "c0", "gone.mid")], None)
    assert {path.name: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == {
        "x": b"plain",
        "1": b"in/one.mid",
        "2": b"two.mid",
    }


def test_dlc_six_fours_get_the_tonic_root_and_ties_are_joined():
    head = "onset_div duration_div duration pitch is_note_onset beat_float ts_beats ts_beat_type valid_chord_label"
    head += " a_localKey localkey_is_minor a_tonicizedKey a_root a_bass a_simpleNumeral chord_tones a_quality"
    rows = [
        "0 2 1/4 56 True 3 3 4 True C True G F# Ab Ger7 - German_augmented_sixth_chord",
        "2 2 1/4 55 True 1 3 4 True C True C G G Cad (1,0,-3) major_triad",
        "4 0 0 70 True 2 3 4 True C True C G G V7 - dominant_seventh_chord",
        "4 2 1/4 55 False 2 3 4 True C True C G G V7 - dominant_seventh_chord",
    ]
    Path("a.tsv").write_text(
        "\n".join([head.replace(" ", "\t"), *(row.replace(" ", "\t").replace("_", " ") for row in rows)])
    )
    song, labels = dilemmadata.read_piece(Path("a.tsv"))
    assert notes_of(song) == [(960, 1440, 56), (1440, 2400, 55)]
    assert [CHORDS[chord] for chord in labels["chord"]] == [Chord(6, "Ger", 8), Chord(0, "min", 7), Chord(7, "7", 7)]
    assert (labels["key"].tolist(), labels["tonicized"].tolist()) == ([1] * 3, [0] * 3)


@pytest.mark.parametrize(("tones", "kind"), [("(2,7,11)", "maj"), ("(2,7,10)", "min")])
def test_augmentednet_six_fours_get_the_tonic_root(tones, kind):
    cells = {"onset_div": 0, "duration_div": 1, "s_duration_frac": 1, "s_midi": 50, "s_isOnset": True, "mn_onset": 0}
    cells |= {"ts_beats": 4, "ts_beat_type": 4, "valid_chord_label": True, "a_localKey": "C", "a_tonicizedKey": "G"}
    cells |= {"a_root": "D", "a_bass": "D", "a_quality": "major triad", "a_simpleNumeral": "Cad", "a_pcset": tones}
    Path("a.tsv").write_text("\t".join(cells) + "\n" + "\t".join(map(str, cells.values())))
    [label] = dilemmadata.read_piece(Path("a.tsv"))[1]
    assert (label["key"], label["tonicized"], CHORDS[label["chord"]]) == (0, 7, Chord(7, kind, 2))


def test_the_pop_answers_never_reach_the_model():
    music = [(0, meta(0x59, b"\x01\x01")), *note_events([(0, 3840, 76)])]
    Path("a.mid").write_bytes(midi_file(music, note_events(block_chords([(52, 55, 59), (54, 57, 62)]), 1)))
    song, labels = pop909.read_quantised(Path("a.mid"))
    assert (notes_of(song), song.key_signatures) == ([(0, 3840, 76)], [])
    assert [(label["key"], CHORDS[label["chord"]]) for label in labels] == [
        (9, Chord(4, "min", 4)),
        (9, Chord(2, "maj", 6)),
    ]


def rwc_labels(notes, rows):
    midi = Path("rwc/MIDI/P/a.mid")
    for path, content in (
        (midi, midi_file(note_events(notes))),
        (rwc.chords_path(midi), b"t_start;t_end;chord\n" + rows),
    ):
        path.parent.mkdir(parents=True)
        path.write_bytes(content)
    return labels_of(rwc.read_labelled(midi)[1])


def test_rwc_chords_keep_their_extensions_and_keys_are_masked():
    labels = rwc_labels([(0, 9, 60)], b"0;1;N\n1;2;Ab:min9/b3\n")
    assert labels[["start", "end", "key", "tonicized"]].tolist() == [
        (0, 960, UNKNOWN, UNKNOWN),
        (960, 1920, UNKNOWN, UNKNOWN),
    ]
    assert chords_of(labels) == [None, Chord(8, "min7", 11, ("9",))]


def test_late_rwc_labels_are_moved_onto_their_notes():
    notes = block_chords([(60, 64, 67)] * 8 + [(62, 65, 69)] * 8, 120)
    labels = rwc_labels(notes, b"0;0.3;N\n0.3;1.3;C:maj\n1.3;2.3;D:min\n")
    assert labels["end"][-2:].tolist() == pytest.approx([960, 1920], abs=20)


def test_folk_rnn_text_is_played_with_its_repeats():
    Path("a.txt").write_text("X:0\n[L:1/8]\n[M:2/4]\n[K:GMaj] |: G 2 F 2 :|\n\nM:2/4\nK:Cmin\nE 4 |\n")
    songs = read_songs(Path("a.txt"), "folk-rnn token text", 10)
    assert [song.notes["pitch"].tolist() for song in songs] == [[67, 66, 67, 66], [63]]


@pytest.mark.parametrize("style", ["loops", "sketches", "riffs"])
def test_made_up_and_augmented_labels_fit_their_notes(style):
    shares, unplayed, extended = [], 0, 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        song, labels = Composer([]).compose(style, 32, Random(seed))
        for label, chord in zip(labels, chords_of(labels), strict=True):
            notes = song.notes[(song.notes["start"] < label["end"]) & (song.notes["end"] > label["start"])]
            extended += bool(chord.extensions)
            unplayed += not set(chord.all_pitch_classes[len(chord.pitch_classes) :]) <= set(notes["pitch"] % 12)
        song, labels = augmenting.perform(*augmenting.lose_bar_lines(song, labels, rng), 1.3, rng)
        notes = song.notes
        under = labels_at(labels, (notes["start"] + notes["end"]) // 2)["tones"]
        shares.append(np.average(under >> notes["pitch"] % 12 & 1, weights=notes["end"] - notes["start"]))
    assert np.mean(shares) > 0.9
    assert unplayed <= 0.1 * extended
    assert extended or style == "riffs"
