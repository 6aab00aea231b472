"""The model's memory of a whole piece."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from harmonize.authorship.habits import fresh_onsets
from harmonize.authorship.line import make_line
from harmonize.authorship.recall import MATCH_LENGTHS, recall
from harmonize.authorship.tokens import recall_tokens, spread_windows
from harmonize.training.authorship.language import GrowingLines

PHRASES = st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=20), min_size=1, max_size=3)
WORDS = PHRASES.flatmap(lambda phrases: st.lists(st.sampled_from(phrases), min_size=1, max_size=8)).map(np.concatenate)


def by_definition(words, now):
    def strength(end):
        return sum(n <= end + 1 and words[end + 1 - n : end + 1] == words[now + 1 - n : now + 1] for n in MATCH_LENGTHS)

    return max([(0, 0), *((found, end) for end in range(now) if (found := strength(end)))])


@settings(max_examples=25)
@given(WORDS)
def test_recall_finds_the_strongest_and_then_latest_match(words):
    earlier, strength = recall(words)
    expected = [by_definition(words.tolist(), now) for now in range(len(words))]
    assert list(zip(strength, earlier, strict=True)) == expected


@settings(max_examples=25)
@given(WORDS)
def test_sampling_sees_the_tokens_that_scoring_sees(words):
    tokens = recall_tokens(make_line(np.cumsum(words % 2 + 1), 60 + 2 * words)).astype(np.int64)
    growing = GrowingLines(1, len(tokens))
    assert np.array_equal(np.concatenate([growing.add(*token[:3, None]) for token in tokens]), tokens)


def test_repeating_a_tune_adds_no_material():
    tune = np.random.default_rng(0).integers(50, 80, 32)
    once, twice, often = (
        fresh_onsets(recall_tokens(make_line(4 * np.arange(32 * times), np.tile(tune, times)))) for times in (1, 2, 20)
    )
    assert once == 32 < twice == often <= 36


def test_windows_go_to_the_new_material_and_do_not_overlap():
    places = np.arange(1000)
    windows = spread_windows(places, 50, 4, np.where((places < 60) | (places > 900), 1, 0.001))
    assert windows[:, 0].tolist() == [0, 50, 900, 950]
