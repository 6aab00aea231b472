"""A training run from start to finish: its folder ends up ready for `--weights` and for the Hub."""

from importlib import import_module

from harmonize.batches import is_out_of_memory
from harmonize.errors import HarmonizeError
from harmonize.pipeline.tasks import TASKS
from harmonize.progress import log
from harmonize.store import checkpoints
from harmonize.store.atomic import write_atomically
from harmonize.store.bundle import bundled
from harmonize.training.loop import Run
from harmonize.training.model_card import write_model_card


def execute(run: Run, force: bool) -> None:
    task = run.recipe.values["task"]
    if not (run.resume or force) and _holds_earlier_run(run, task):
        raise HarmonizeError(
            "output_exists", f"{run.out} holds an earlier run; add --resume to go on or --force to replace it"
        )
    if run.resume and not run.state_path(task).exists():
        if _holds_earlier_run(run, task) and not force:
            raise HarmonizeError(
                "bad_resume", f"cannot resume: {run.out} holds a checkpoint but no saved state; --force replaces it"
            )
        log(f"There is nothing to resume in {run.out}, so the run starts from its beginning")
    run.out.mkdir(parents=True, exist_ok=True)
    if not run.resume:
        for later_stage in run.state_path(task).parent.glob(run.state_path(f"{task}-*").name):
            later_stage.unlink()
    checkpoint = _train(run, task)
    log(f"Wrote {checkpoint.path} ({checkpoint.id})")
    for kind in TASKS:
        ours, shipped = (folder / checkpoints.file_name(kind) for folder in (run.out, bundled("weights")))
        if not ours.exists() and shipped.exists():
            write_atomically(ours, shipped.read_bytes())
            log(f"Copied the bundled {kind} model beside it, so that the folder is complete")
    write_model_card(run.out)
    if run.stopped_early:
        log("Stopped at the time limit; run again with --resume to finish")


def _train(run: Run, task: str) -> checkpoints.Checkpoint:
    """The task KIND is trained by `train_KIND` in `training/KIND/train.py`."""
    try:
        return getattr(import_module(f"harmonize.training.{task}.train"), f"train_{task}")(run)
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        advice = "use a smaller --set batch=N, or another --device"
        raise HarmonizeError("out_of_memory", f"{run.device} has too little free memory; {advice}") from None
    except ImportError as error:
        absent = error.__cause__ or error  # pandas imports its readers late, and rewords their absence.
        if not isinstance(absent, ModuleNotFoundError) or str(absent.name).startswith("harmonize"):
            raise
        advice = "pip install '.[train]' in a clone of harmonize"
        raise HarmonizeError("missing_extra", f"this needs {absent.name}, from the train extra: {advice}") from None


def _holds_earlier_run(run: Run, task: str) -> bool:
    ours, shipped = (folder / checkpoints.file_name(task) for folder in (run.out, bundled("weights")))
    is_copy = ours.exists() and shipped.exists() and ours != shipped and ours.read_bytes() == shipped.read_bytes()
    return (ours.exists() and not is_copy) or run.state_path(task).exists()
