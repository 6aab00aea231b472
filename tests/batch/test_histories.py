"""Any sequence of runs, splits, moves and interruptions ends with one right row for each input and no edit lost."""

import itertools
import os
import random
import shutil
from pathlib import Path

import pytest

from harmonize.batch.folder import OutputFolder
from harmonize.batch.ledger import Ledger
from tests.batch.folders import assert_one_right_row_each, correct, put, rows, visible

SEEDS = range(int(os.environ.get("HARMONIZE_TEST_HISTORIES", "16")))
_STEPS = 16


class History:
    def __init__(self, seed, analyze, monkeypatch):
        self.chance, self.analyze, self.monkeypatch = random.Random(seed), analyze, monkeypatch
        self.home, self.lib, self.out = Path.cwd(), Path("lib").absolute(), Path("out").absolute()
        self.numbers, self.corrections = itertools.count(10), []
        for folder, name in itertools.product("ab", "123"):
            put(self.lib / folder / f"{name}.mid", self.chance.randrange(5))

    def inputs(self):
        return sorted(self.lib.rglob("*.mid"))

    def run(self):
        chance, folders = self.chance, [self.lib, *sorted(self.lib.iterdir())]
        named = chance.choice([[chance.choice(folders)], chance.sample(self.inputs(), chance.randint(1, 4))])
        options = [("--resume",), (), ("--only", "harmony"), ("--only", "authorship"), ("--root", self.lib)]
        options += [("--shard", "1/2"), ("--key", "Em")]
        with self.monkeypatch.context() as patch:
            patch.chdir(chance.choice([self.home, *folders]))
            ran = self.analyze(*map(os.path.relpath, named), *chance.choice(options), "-q", out=self.out)
        assert ran.status in (0, 130), ran.err

    def interrupted_run(self):
        """Before or after one of the steps that change the disk. A killed run does not get to tidy up."""
        steps, stop = itertools.count(), self.chance.randrange(40)

        def interrupting(function):
            def call(*arguments):
                if next(steps) == stop:
                    raise KeyboardInterrupt
                function(*arguments)
                if next(steps) == stop:
                    raise KeyboardInterrupt

            return call

        with self.monkeypatch.context() as patch:
            for owner, name in ((os, "replace"), (os, "renames"), (Ledger, "commit")):
                patch.setattr(owner, name, interrupting(getattr(owner, name)))
            if self.chance.random() < 0.5:
                patch.setattr(OutputFolder, "_finish", lambda *_, **__: None)
            self.run()

    def correct_an_output(self):
        if found := sorted(self.out.rglob("*.chords.csv")):
            self.corrections.append(f"correction {next(self.numbers)}.".encode())
            correct(self.chance.choice(found), self.corrections[-1])

    def move_the_output(self):
        if self.out.exists():
            old, self.out = self.out, self.home.joinpath(*["far"] * self.chance.randrange(2), f"o{next(self.numbers)}")
            os.renames(old, self.out)

    def move_inputs(self):
        old = self.chance.choice([self.lib, self.chance.choice(self.inputs()), *sorted(self.lib.iterdir())])
        new = old.rename(old.with_stem(f"n{next(self.numbers)}"))
        self.lib = new if old == self.lib else self.lib

    def add_an_input(self):
        put(self.lib / f"n{next(self.numbers)}" / "1.mid", self.chance.randrange(8))

    def revise_an_input(self):
        """Between two whole runs: a file that is both moved and changed is rightly taken for a new one."""
        self.analyze(self.lib, "--resume", "-q", out=self.out)
        put(self.chance.choice(self.inputs()), 8 + self.chance.randrange(4))
        self.analyze(self.lib, "--resume", "-q", out=self.out)

    def lose_the_ledger(self):
        self.analyze(self.lib, "--resume", "-q", out=self.out)
        shutil.rmtree(self.out / ".harmonize")
        self.analyze(self.lib, "-q", out=self.out)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_history(analyze, monkeypatch, seed):
    history = History(seed, analyze, monkeypatch)
    weights = {"run": 5, "interrupted_run": 6, "correct_an_output": 4, "move_the_output": 2, "move_inputs": 4}
    weights |= {"add_an_input": 1, "revise_an_input": 0.5, "lose_the_ledger": 0.3}
    for step in history.chance.choices(list(weights), list(weights.values()), k=_STEPS):
        getattr(history, step)()
    assert analyze(history.lib, "--resume", out=history.out).status == 0
    assert_one_right_row_each(history.inputs(), history.out)
    files = visible(history.out)
    assert [mark for mark in history.corrections if not any(mark in content for content in files.values())] == []
    assert analyze(history.lib, "--resume", out=history.out).analysed == []

    analyze(history.lib, out="fresh")
    fresh, fresh_rows = visible("fresh"), {row["sha256"]: row for row in rows("fresh")}
    assert len(files) == len(fresh)
    for row in rows(history.out):
        twin = fresh_rows[row["sha256"]]
        assert {**row, "file": 0, "report": 0, "name": 0, "path": 0} == twin | dict.fromkeys(
            ("file", "report", "name", "path"), 0
        )
        for suffix in (".annotated.mid", ".chords.csv"):
            content = files[row["name"] + suffix]
            assert content == fresh[twin["name"] + suffix] or b"correction" in content
