"""What `harmonize evaluate authorship` makes of known scores."""

from pathlib import Path

import pytest

from harmonize.evaluation.authorship import evaluate_authorship

SCORES = {
    "set/small/human": [0.95],
    "set/small/generated": [0.95],
    "set/large/human": [0.95, 0.95, 0.05, None],
    "set/large/generated": [0.05, 0.05],
}


def report(path):
    score = SCORES[Path(path).parent.relative_to("files").as_posix()][int(Path(path).stem)]
    verdict = {0.95: "likely_human", 0.05: "likely_generated", None: "uncertain"}[score]
    return {"authorship": {"p_human": score, "verdict": verdict}}


def test_groups_and_sides_weigh_the_same():
    for side, scores in SCORES.items():
        Path("files", side).mkdir(parents=True)
        for number in range(len(scores)):
            Path("files", side, f"{number}.mid").write_bytes(b"MThd")
    figures = evaluate_authorship(Path("files"), lambda paths: map(report, paths))["sets"]["set"]
    # In sixteenths of the weight: at 0.95 six human and four generated, at 0.05 one and four, at 0.5 one human.
    expected = {
        "calibration_error": (abs(10 * 0.95 - 6) + abs(5 * 0.05 - 1) + 0.5) / 16,
        "brier": (10 * 0.05**2 + 5 * 0.95**2 + 0.5**2) / 16,
        "auc": (0.5 + 0.875) / 2,
        "human_called_generated": 0.125,
        "generated_called_generated": 0.5,
        "generated_called_human": 0.5,
        "human_called_human": 0.75,
    }
    assert {name: figures[name] for name in expected} == pytest.approx(expected, abs=1e-4)
