import numpy as np
import torch

from harmonize.training.feeding import Feed


def noise(rng):
    return "about", [rng.integers(100, size=4), rng.random(4)]


def test_a_batch_depends_on_its_step_and_not_on_who_draws_it_or_where_the_run_began():
    alone, helped = (Feed(noise, (0, 1), 5, torch.device("cpu"), workers) for workers in (0, 2))
    expected = [alone(step)[1][0].tolist() for step in range(5)]
    assert [helped(step)[1][0].tolist() for step in range(2, 5)] == expected[2:]
    assert len(np.unique(expected, axis=0)) == 5
