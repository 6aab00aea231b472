import json
import os
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from harmonize.evaluation.authorship import auc
from harmonize.evaluation.harmony_metrics import SPAN, Comparison, Pair, tone_bits
from harmonize.evaluation.labelled_folder import read_labels, span

CORPORA = os.environ.get("HARMONIZE_TEST_DATA")


def test_accuracy_is_the_share_of_labelled_time():
    truth = [span(0, 4, "C", "C", "C", "maj", "C"), span(6, 10, "C", "G", "D", "7", "F#")]
    guess = [span(1, 7, "C", "C", "B#", "maj", "C", 0.9), span(7, 12, "G", "G", "D", "7", "Gb", 0.9)]
    figures = Comparison([Pair(np.array(truth, SPAN), np.array(guess, SPAN))]).figures()
    assert [figures[name] for name in ("key", "chord", "roman", "applied", "change_ratio")] == [50, 75, 37.5, 0, 2]
    assert figures["calibration_error"] == pytest.approx(0.9 - 6 / 7, abs=1e-4)


@pytest.mark.parametrize(
    ("label", "guess", "thirds", "tones", "extended"),
    [
        ((0, 4, 10), (0, 4, 7, 10), 100, 100, None),
        ((0, 4, 7, 9), (0, 4, 7), 100, 0, 0),
        ((0, 3, 5, 7, 10), (0, 2, 3, 5, 10), 100, 100, 100),
        ((0, 2, 5, 7, 10), (0, 5, 7, 10), 100, 0, 0),
        ((0, 3, 4, 10), (0, 3, 7, 10), 0, 0, 0),
    ],
)
def test_tones_leave_aside_the_fifth_and_a_ninth_under_more(label, guess, thirds, tones, extended):
    truth, found = (
        np.array([span(0, 1, key, "", "C", "7", "C", tones=tone_bits(steps))], SPAN)
        for key, steps in (("Cm", label), ("C", guess))
    )
    figures = Comparison([Pair(truth, found, home=7)]).figures()
    assert [figures[name] for name in ("thirds", "tones", "extended", "key", "tonic", "home")] == [
        thirds,
        tones,
        extended,
        0,
        100,
        0,
    ]


def test_auc_counts_ties_as_half():
    human, generated = np.random.default_rng(0).integers(0, 5, (2, 30))
    assert auc(human, generated) == pytest.approx(roc_auc_score([1] * 30 + [0] * 30, [*human, *generated]))


def test_evaluate_harmony(cli, labelled):
    assert json.loads(cli("evaluate", "harmony", labelled.parent, "--json").out)["sets"]["songs"]["files"] == 2
    (labelled / "clean.mid").write_bytes(b"broken")
    ended = cli("evaluate", "harmony", labelled)
    assert ended.status == 1
    assert 40 < float(ended.out.splitlines()[1].split()[4]) < 60


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n") + ",,,,,,\r\n",
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: "My labels\n\n" + text.replace(",", "\t").replace("start_seconds", "Start Seconds"),
    ],
)
def test_labels_as_spreadsheets_save_them(labelled, resave):
    before = read_labels(labelled / "clean.mid")
    (labelled / "clean.csv").write_bytes(resave((labelled / "clean.csv").read_text()).encode())
    assert np.array_equal(read_labels(labelled / "clean.mid"), before)


def test_a_wrong_label_names_its_line(cli, labelled):
    (labelled / "clean.csv").write_text((labelled / "clean.csv").read_text().replace(",maj,", ",majr,"))
    ended = cli("evaluate", "harmony", labelled)
    assert ended.status == 2
    assert "clean.csv, line 2: 'majr'" in ended.err


@pytest.mark.skipif(not CORPORA, reason="set HARMONIZE_TEST_DATA to a folder that holds harmony-test")
def test_the_test_sets_keep_their_accuracy(cli):
    sets = json.loads(cli("evaluate", "harmony", Path(CORPORA, "harmony-test"), "--json").out)["sets"]
    floors = {"classical": ("roman", 59), "jazz": ("thirds", 73), "charts": ("tones", 90)}
    floors |= {name: ("chord", least) for name, least in (("pop", 86), ("performed", 87), ("band", 67), ("rock", 67.8))}
    assert {name for name, (figure, least) in floors.items() if sets[name][figure] < least} == set()
