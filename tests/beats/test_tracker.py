"""The tracker's parts, its training and its evaluation, apart from any trained weights."""

import json
from pathlib import Path

import mir_eval
import numpy as np
import pytest
import torch

from harmonize.beats import inference
from harmonize.beats.decoding import BeatScores, decode
from harmonize.beats.model import BeatTracker
from harmonize.beats.onsets import FEATURES, Playing, find_onsets
from harmonize.beats.settings import LOG_PERIODS, Decoding, TrackerSettings
from harmonize.evaluation.beats import f_measure, read_beats
from harmonize.training.beats.exercises import make_exercise
from harmonize.training.beats.performing import perform
from harmonize.training.lists import read_list
from tests.beats.test_bars import BLOCKS, take

NO_CHORDS = np.empty(0)


def scores_for(is_beat, is_downbeat, period=0.5):
    chances = np.zeros((len(is_beat), len(LOG_PERIODS)), np.float32)
    chances[:, np.abs(LOG_PERIODS - np.log2(period)).argmin()] = 1
    return BeatScores(np.where(is_beat, 3.0, -3.0), np.where(is_downbeat, 3.0, -3.0), chances)


def test_the_pulse_goes_through_rests_and_past_false_accents():
    eighths = np.delete(np.arange(65), [20, 21, 22])
    found = decode(
        eighths / 4, scores_for((eighths % 2 == 0) | (eighths == 41), eighths % 8 == 0), NO_CHORDS, Decoding()
    )
    assert found.seconds == pytest.approx(np.arange(33) / 2)
    assert found.downbeats.tolist() == list(range(0, 33, 4))


@pytest.mark.parametrize(
    "lengths", [[3] * 12, [5] * 12, [4] * 8 + [2] + [4] * 8, [4] * 10 + [3] * 10], ids=["3", "5", "odd bar", "change"]
)
def test_meters(lengths):
    downbeats = 1 + np.cumsum([0, *lengths])
    beats = np.arange(downbeats[-1] + 1)
    found = decode(beats / 2, scores_for(beats >= 0, np.isin(beats, downbeats)), NO_CHORDS, Decoding())
    assert (found.downbeats.tolist(), found.first_meter, found.last_meter) == (
        downbeats.tolist(),
        lengths[0],
        lengths[-1],
    )


@pytest.mark.parametrize(("first", "meter", "push"), [(1, 4, 0), (2, 3, 0), (3, 4, 0.5)])
def test_chord_changes_decide_what_the_network_cannot(first, meter, push):
    beats = np.arange(48)
    scores = scores_for(beats >= 0, beats < 0)._replace(downbeat=np.zeros(48))
    found = decode(beats / 2, scores, (beats[first::meter] - push) / 2, Decoding(downbeat_reward=0))
    assert found.downbeats.tolist() == beats[first::meter].tolist()


def test_a_rolled_chord_is_one_onset_and_a_trill_is_many():
    start = np.array([0, 0.02, 0.045, *(1 + 0.03 * np.arange(30))])
    onsets = find_onsets(Playing(start, start + 0.1, start + 0.1, np.full(33, 60), np.full(33, 80)))
    assert onsets.seconds[:2] == pytest.approx([0.022, 1.03], abs=0.002)
    assert onsets.inputs.shape == (13, FEATURES)


def test_scores_depend_on_neither_padding_nor_windows(monkeypatch):
    rng = np.random.default_rng(0)
    start = np.cumsum(rng.uniform(0.1, 0.4, 700))
    inputs = find_onsets(Playing(start, start + 0.3, start + 0.3, rng.integers(40, 80, 700), np.full(700, 80))).inputs
    torch.manual_seed(0)
    network = BeatTracker(TrackerSettings(8, (1, 2), (3,))).eval()
    monkeypatch.setattr(inference, "_LENGTH_STEP", 4)
    [whole] = inference.score_beats(network, [inputs], 1)
    monkeypatch.setattr(inference, "_WINDOW", 256)
    monkeypatch.setattr(inference, "_LENGTH_STEP", 1024)
    assert inference.score_beats(network, [inputs], 1)[0].beat == pytest.approx(whole.beat, abs=0.01)


@pytest.mark.parametrize("seed", range(8))
def test_a_performance_moves_its_beats_with_its_notes(seed):
    rng = np.random.default_rng(seed)
    piece = make_exercise(rng)
    played = perform(piece, rng)
    before, after = (np.interp(one.playing.start, one.beats, np.arange(len(one.beats))) for one in (piece, played))
    assert np.abs(after[:, None] - before).min(1).max() < 0.15
    assert not np.allclose(piece.beats, played.beats)


def test_the_f_measure_is_mir_evals():
    rng = np.random.default_rng(0)
    for _ in range(30):
        labelled, found = (np.sort(rng.uniform(0, 5, rng.integers(1, 40))) for _ in range(2))
        assert f_measure(labelled, found) == pytest.approx(mir_eval.beat.f_measure(labelled, found))


@pytest.fixture
def takes():
    folder = Path("labelled", "takes")
    folder.mkdir(parents=True)
    for per_minute in (88, 103):
        data, downbeats = take(BLOCKS, per_minute, wander=0)
        (folder / f"{per_minute}.mid").write_bytes(data)
        lines = [f"{downbeats[0] + beat * 60 / per_minute:.3f}\t{int(beat % 4 == 0)}\n" for beat in range(32)]
        (folder / f"{per_minute}.beats").write_text("".join(lines))
    return folder


def test_evaluate(cli, takes):
    def figures():
        return json.loads(cli("evaluate", "beats", "labelled", "--json", "-j", "1").out)["sets"]["takes"]

    assert figures() == {"files": 2, "beat": 100.0, "downbeat": 100.0}
    (takes / "88.beats").write_text("100\t1\n101\t0\n")
    assert figures() == {"files": 2, "beat": 50.0, "downbeat": 50.0}


def test_beats_files_as_people_save_them(cli, takes):
    (takes / "88.beats").write_bytes(b"\xef\xbb\xbf1.5 2\r\n\r\n1.0\t1\r\n2.0\r\n")
    assert [column.tolist() for column in read_beats(takes / "88.mid")] == [[1, 1.5, 2], [True, False, False]]
    (takes / "88.beats").write_text("1.0\t1\n1,5\t0\n")
    assert "88.beats, line 2" in cli("evaluate", "beats", "labelled").err


def test_training_on_your_own_takes_gives_weights_that_work(cli, takes):
    small = ["steps=3", "batch=2", "onsets=32", "channels=8"]
    ended = cli("train", "beats", "--data", takes, "-o", "run", "--device", "cpu", *(f"--set={one}" for one in small))
    assert ended.status == 0, ended.err
    own, bundled = (
        cli("analyze", takes / "88.mid", "--json", "--weights", source).reports[0] for source in ("run", "bundled")
    )
    assert own["bars"]
    assert own["versions"]["beats"] != bundled["versions"]["beats"]


def test_the_training_list_holds_no_test_piece():
    held_out = {Path(row["path"]).stem.strip() for row in read_list("harmony-splits.csv") if row["split"] == "test"}
    paths = [row["path"] for row in read_list("beats-files.csv")]
    assert not held_out & {Path(path).stem for path in paths}
    # The classical test performances include sonatas and preludes whose scores Dilemmadata has.
    assert not [path for path in paths if "piano_sonatas" in path or "/bps" in path or "wtc" in path]
