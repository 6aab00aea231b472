"""Tiny checkpoints, each with the table that its own release wrote with it."""

import csv

import pytest

import harmonize
from harmonize.harmony import vocabulary
from harmonize.store import checkpoints
from tests.builders import EXAMPLE, ROOT


@pytest.mark.parametrize("release", ["release-0.1.0", "release-77cb192", "release-bccefaf"])
def test_a_stored_checkpoint_gives_what_it_gave_then(release):
    folder = ROOT / "tests" / "data" / release
    then = list(csv.DictReader((folder / "evening-walk.chords.csv").read_text(encoding="utf-8-sig").splitlines()))
    now = harmonize.analyze(EXAMPLE, weights=folder, only="harmony").chords
    fields = ("start_tick", "key", "roman", "symbol")
    assert [[str(getattr(chord, name)) for name in fields] for chord in now] == [
        [row[name] for name in fields] for row in then
    ]
    assert [chord.confidence for chord in now] == pytest.approx([float(row["confidence"]) for row in then], abs=0.002)


def test_the_upgrade_gives_format_1_its_own_chords_and_every_setting():
    old, new = (
        checkpoints.load(str(source), "harmony").config for source in (ROOT / "tests/data/release-0.1.0", "bundled")
    )
    assert len(old["model"]["forms"]) == 49 < len(vocabulary.FORMS)
    assert {table: old[table].keys() for table in old} == {table: new[table].keys() for table in new}
