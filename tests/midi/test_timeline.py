import numpy as np
import pytest

from harmonize.music.timeline import Timeline


def test_seconds_follow_the_tempo_both_ways():
    timeline = Timeline(480, [(960, 250_000)])
    assert timeline.seconds(np.array([480, 960, 1440])).tolist() == [0.5, 1.0, 1.25]
    assert timeline.seconds.inverse(np.array([0.5, 1.25])).tolist() == [480, 1440]


def test_smpte_seconds_ignore_the_tempo_and_beats_follow_it():
    timeline = Timeline((256 - 25) << 8 | 40, [(0, 1_000_000), (2000, 500_000)])
    assert (timeline.seconds(3000), timeline.quarters(3000)) == pytest.approx((3, 4))


@pytest.mark.parametrize(
    ("meters", "quarters", "expected"),
    [
        ([], [0, 5], [(1, 1), (2, 2)]),
        ([(0, 6, 8)], [1.5, 3.5], [(1, 2), (2, 4 / 3)]),
        ([(0, 2, 2)], [2, 5], [(1, 2), (2, 1.5)]),
        ([(0, 1, 4), (480, 3, 4)], [0, 1, 4], [(0, 3), (1, 1), (2, 1)]),
        ([(0, 4, 4), (240, 4, 4)], [0, 0.5], [(0, 4.5), (1, 1)]),
        ([(0, 4, 4), (1920, 3, 4)], [4, 7], [(2, 1), (3, 1)]),
        ([(0, 3, 4), (2880, 4, 4)], [0, 6], [(1, 1), (3, 1)]),
        ([(0, 4, 4), (2400, 4, 4)], [8], [(3, 1)]),
        ([(3, 3, 4)], [3], [(2, 1)]),
    ],
    ids=["default", "compound", "cut time", "pickup", "restated pickup", "change", "longer later", "restated", "late"],
)
def test_bars_and_beats(meters, quarters, expected):
    bars = Timeline(480, meters=meters).bars(9600)
    found = np.column_stack([bars.number[bars.index(quarters)], bars.beat(np.array(quarters))])
    assert found == pytest.approx(np.array(expected))
