"""`harmonize evaluate`."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from harmonize.cli.options import AsJson, Device, Jobs, Weights
from harmonize.reports.text import printable

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Accuracy on labelled files.")
Folder = Annotated[Path, typer.Argument(metavar="DIR")]
Report = dict[str, Any]


class _Analyst:
    """Gives the JSON reports of `harmonize analyze`, so that the product itself is what gets scored."""

    def __init__(self, kind: str, weights: str | None, device: str | None, jobs: int | None) -> None:
        from harmonize.batch.job import Job
        from harmonize.pipeline.plan import make_plan
        from harmonize.reports import Style

        self.job, self.device, self.jobs = Job(make_plan(weights, kind), (), Style()), device, jobs
        self.failures = 0

    def __call__(self, paths: list[str]) -> Iterator[Report]:
        from harmonize.batch.executors import choose_executor
        from harmonize.batch.run import run_batch
        from harmonize.progress import log, progress_bar

        execute, chunk_files = choose_executor(self.job, len(paths), self.device, self.jobs, None)
        with progress_bar("Analysing", len(paths)) as advance:
            for outcome in run_batch(paths, execute, None, False, chunk_files):
                if outcome.summary.error:
                    self.failures += 1
                    log(f"error: {outcome.summary.file}: {outcome.summary.error}")
                advance()
                yield json.loads(outcome.report)

    def finish(self, figures: Report, as_json: bool, show: Callable[[Report], None]) -> None:
        if as_json:
            print(json.dumps({**figures, "versions": self.job.plan.versions}))
        else:
            show(figures)
        raise typer.Exit(int(self.failures > 0))


def _table(title: str, rows: dict[str, dict[str, Any]]) -> None:
    columns = list(
        dict.fromkeys(name for row in rows.values() for name, value in row.items() if not isinstance(value, dict))
    )
    cells = [
        [title, *columns],
        *(
            [printable(name), *("-" if row.get(column) is None else str(row[column]) for column in columns)]
            for name, row in rows.items()
        ),
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        print(first.ljust(widths[0]), *map(str.rjust, rest, widths[1:]), sep="  ")
    print()


@app.command()
def harmony(
    folder: Folder, as_json: AsJson = False, weights: Weights = None, device: Device = None, jobs: Jobs = None
) -> None:
    """Score folders of x.mid beside x.csv, in percent of labelled time."""
    from harmonize.evaluation.harmony import evaluate_harmony

    def show(figures: Report) -> None:
        _table("set", figures["sets"])
        _table("chord, by quality", {name: found["by_quality"] for name, found in figures["sets"].items()})
        print(f"calibration error, pooled: {figures['calibration_error']}")

    analyst = _Analyst("harmony", weights, device, jobs)
    analyst.finish(evaluate_harmony(folder, analyst), as_json, show)


@app.command()
def authorship(
    folder: Folder, as_json: AsJson = False, weights: Weights = None, device: Device = None, jobs: Jobs = None
) -> None:
    """Score folders of GROUP/human and GROUP/generated: AUC, and how often each side is called likely_generated."""
    from harmonize.evaluation.authorship import evaluate_authorship

    def show(figures: Report) -> None:
        _table("group", figures["groups"])
        _table("mean over groups", figures["sets"])

    analyst = _Analyst("authorship", weights, device, jobs)
    analyst.finish(evaluate_authorship(folder, analyst), as_json, show)
