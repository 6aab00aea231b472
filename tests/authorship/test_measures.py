"""Single blocks of features, on lines whose answer is plain."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harmonize.authorship import craft
from harmonize.authorship.features import SIGNAL_OF, measure
from harmonize.authorship.line import make_line
from harmonize.authorship.returns import returns
from harmonize.authorship.structure import Onsets
from harmonize.authorship.tokens import recall_tokens

SCALE = np.array([60, 62, 64, 65, 67, 69, 71, 72])


def tune(pitches):
    return make_line(2 * np.arange(len(pitches)), np.array(pitches))


def chords(*voicings):
    return make_line(np.repeat(4 * np.arange(len(voicings)), 4), np.ravel(voicings))


@given(st.lists(st.tuples(st.integers(0, 100), st.integers(0, 127)), min_size=2, max_size=80))
def test_every_block_is_finite_and_of_one_width(notes):
    gaps, pitches = np.array([*notes, (1, 60)]).T
    found, usual = (
        measure(line, recall_tokens(line), SIGNAL_OF) for line in (make_line(gaps.cumsum(), pitches), tune(SCALE))
    )
    assert {name: len(block) for name, block in found.items()} == {name: len(block) for name, block in usual.items()}
    assert all(np.isfinite(block).all() for block in found.values())


def test_a_change_that_comes_back_is_told_from_scattered_ones():
    verse = np.random.default_rng(0).choice(SCALE, 48)

    def with_changes(*offsets):
        return tune(np.concatenate([verse + 12 * (np.arange(48) % 12 == offset) for offset in offsets]))

    exact_runs = 4
    assert returns(with_changes(-1, 5, -1, 5))[exact_runs] == 1
    assert returns(with_changes(2, 5, 8, 11))[exact_runs] == 0


@pytest.mark.parametrize(("following", "resolved"), [(67, 5 / 6), (72, 1 / 6)])
def test_a_note_outside_the_scale_resolves_or_strays(following, resolved):
    line = tune([60, 65, 64, 65, 62, 71, 66, following, 60, 60, 60, 60, 60, 64, 62, 69] * 4)
    by_a_semitone_up = 1
    assert craft.strays(line, Onsets(line))[by_a_semitone_up] == pytest.approx(resolved)


@pytest.mark.parametrize(("second", "has_fifths"), [((50, 57, 65, 74), True), ((47, 55, 67, 74), False)])
def test_parallel_fifths_are_found_in_any_voices(second, has_fifths):
    line = chords(*[(48, 55, 64, 72), second] * 4)
    fifths = 14
    assert (craft.part_writing(line, Onsets(line))[fifths] > 0) == has_fifths
