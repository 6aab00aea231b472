"""Networks too slow to ship, whose joint answer teaches the one that is shipped (Hinton et al. 2015)."""

import dataclasses
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from harmonize.errors import HarmonizeError
from harmonize.harmony.model import Logits
from harmonize.harmony.settings import HarmonySettings
from harmonize.harmony.task import HarmonyTask
from harmonize.pipeline.networks import load_network
from harmonize.store import checkpoints
from harmonize.task import Hints
from harmonize.training.loop import Run
from harmonize.training.recipes import load_recipe

_SHARED = ("features", "forms", "vocabulary", "window_frames", "frames_per_token", "modulation_head", "tones_head")


@dataclass(frozen=True)
class Mentoring:
    recipe: str = ""
    # One mentor for each list of changes to that recipe, written as for `--set`.
    variants: list[list[str]] = field(default_factory=list)


def mentor_runs(run: Run, mentoring: Mentoring) -> list[Run]:
    runs = []
    for number, changes in enumerate(mentoring.variants, 1):
        recipe, seed = load_recipe(mentoring.recipe, changes), run.seed + number
        # Named after all that makes it, so that a finished one can be taken as it is.
        out = run.state_path("harmony").with_name(f"mentor-{zlib.crc32(repr((recipe, seed)).encode()):08x}")
        runs.append(Run(recipe, out, run.data, run.device, seed, run.resume))
    return runs


def train_mentors(
    run: Run, mentoring: Mentoring, train: Callable[[Run], checkpoints.Checkpoint]
) -> list[checkpoints.Checkpoint]:
    mentors = []
    for own in mentor_runs(run, mentoring):
        path = own.out / checkpoints.file_name("harmony")
        if not (run.resume and path.exists() and checkpoints.read(path, "harmony").training["complete"]):
            own = dataclasses.replace(own, seconds_left=run.seconds_left)
            own.out.mkdir(parents=True, exist_ok=True)
            train(own)
            run.seconds_left = own.seconds_left
            if own.stopped_early:
                raise HarmonizeError(
                    "time_limit", "the time ran out among the mentors, so there is no model yet; --resume goes on"
                )
        mentors.append(checkpoints.read(path, "harmony"))
    return mentors


class Mentors(nn.Module):
    def __init__(self, mentors: list[checkpoints.Checkpoint], student: HarmonySettings) -> None:
        super().__init__()
        tasks = [HarmonyTask.load(mentor, Hints()) for mentor in mentors]
        for name in _SHARED:
            if any(getattr(task.settings, name) != getattr(student, name) for task in tasks):
                raise HarmonizeError("bad_recipe", f"the mentors must have the model's own {name}")
        self.networks = nn.ModuleList(map(load_network, tasks, mentors)).eval().requires_grad_(False)

    def forward(self, frames: Tensor) -> Logits:
        each = Logits(*map(torch.stack, zip(*(network(frames) for network in self.networks), strict=True)))
        joint = Logits(*(part.mean(0) for part in each))
        chord, key = (part.softmax(-1).mean(0).log() for part in (each.chord, each.key))
        return joint._replace(chord=chord, key=key)
