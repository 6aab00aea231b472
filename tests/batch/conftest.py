import functools
import pickle
from typing import NamedTuple

import pytest

from harmonize.batch import executors
from harmonize.pipeline import plan
from harmonize.pipeline.networks import Networks

_make_plan = plan.make_plan
_remembered_plan = functools.cache(_make_plan)
_networks = functools.cache(lambda: Networks(_make_plan(), "cpu"))
_scores = {}


def _plan(*arguments, **options):
    reads_a_file = any(str(value).endswith(".csv") for value in (*arguments, *options.values()))
    return (_make_plan if reads_a_file else _remembered_plan)(*arguments, **options)


def _remembered(inputs):
    keys = [pickle.dumps(entry) for entry in inputs]
    for key, entry in zip(keys, inputs, strict=True):
        if key not in _scores:
            _scores[key] = pickle.dumps(_networks().score([entry])[0])
    return [pickle.loads(_scores[key]) for key in keys]


class Ran(NamedTuple):
    status: int
    err: str
    analysed: list  # the inputs that were not skipped
    ended: tuple


@pytest.fixture
def analyze(cli, monkeypatch):
    """`harmonize analyze`, by default into `out`, with checkpoints loaded and each song scored only once."""
    analysed = []

    def choose_executor(job, *_):
        def execute(chunks):
            for chunk in chunks:
                analysed.extend(order.source.name for order in chunk)
                yield job.process(chunk, _remembered)

        return execute, 3

    monkeypatch.setattr(executors, "choose_executor", choose_executor)
    monkeypatch.setattr(plan, "make_plan", _plan)

    def call(*arguments, out="out"):
        analysed.clear()
        ended = cli("analyze", *arguments, *(("-o", out) if out else ()))
        return Ran(ended.status, ended.err, list(analysed), ended)

    return call
