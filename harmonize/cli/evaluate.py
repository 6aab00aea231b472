"""`harmonize evaluate`."""

import json
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from harmonize.cli.options import AsJson, Device, Jobs, Weights

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Accuracy on labelled files.")
Folder = Annotated[Path, typer.Argument(metavar="DIR")]
Report = dict[str, Any]


class _Analyst:
    """Gives the JSON reports of `harmonize analyze`, so that the product itself is what gets scored."""

    def __init__(self, kind: str, weights: str | None, device: str | None, jobs: int | None) -> None:
        from harmonize.batch.job import Job
        from harmonize.pipeline.plan import make_plan
        from harmonize.pipeline.tasks import TASKS
        from harmonize.reports import Style

        self.job = Job(make_plan(weights, TASKS[kind].runs_with), (), Style())
        self.device, self.jobs = device, jobs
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


def _add_command(kind: str, summary: str, **titles: str) -> None:
    """`evaluate KIND` runs `evaluate_KIND` in `evaluation/KIND.py`. `titles` head the tables among its figures."""

    @app.command(kind, help=summary)
    def command(
        folder: Folder, as_json: AsJson = False, weights: Weights = None, device: Device = None, jobs: Jobs = None
    ) -> None:
        from harmonize.cli.tables import print_figures

        evaluate = getattr(import_module(f"harmonize.evaluation.{kind}"), f"evaluate_{kind}")
        analyst = _Analyst(kind, weights, device, jobs)
        figures = evaluate(folder, analyst)
        if as_json:
            print(json.dumps({**figures, "versions": analyst.job.plan.versions}))
        else:
            print_figures(figures, titles)
        raise typer.Exit(int(analyst.failures > 0))


_add_command("harmony", "Score folders of x.mid beside x.csv, in percent of labelled time.", sets="set")
_add_command(
    "authorship",
    "Score folders of GROUP/human and GROUP/generated: AUC, and how often each side is called likely_generated.",
    groups="group",
    sets="mean over groups",
)
_add_command("beats", "Score folders of x.mid beside x.beats: the F-measure of beats and of downbeats.", sets="set")
