"""Release 0.1.0 trained these tiny checkpoints on made-up tunes, and wrote each authorship.json with them."""

import json

import pytest

import harmonize
from tests.builders import ROOT

RELEASE = ROOT / "tests" / "data" / "release-0.1.0"


@pytest.mark.parametrize("folder", [RELEASE, RELEASE / "paper"], ids=["notes", "paper"])
def test_its_checkpoints_keep_their_scores_and_verdicts(folder):
    analyzer = harmonize.Analyzer("cpu", weights=folder, only="authorship")
    for name, then in json.loads((folder / "authorship.json").read_text()).items():
        now = vars(analyzer.analyze(ROOT / name).authorship)
        assert {field: now[field] for field in then} == pytest.approx(then, abs=2e-4), name
