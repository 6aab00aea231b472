"""The gradient loop that every recipe shares.

Each step draws its randomness from the seed and its own number, so a resumed run ends with the weights
of an unbroken one.
"""

import csv
import io
import itertools
import json
import math
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from harmonize.errors import HarmonizeError
from harmonize.pipeline.devices import has_bfloat16
from harmonize.progress import log, progress_bar, warn
from harmonize.store.atomic import write_atomically
from harmonize.training.muon import Muon
from harmonize.training.recipes import Recipe

_SAVE_SECONDS = 60


@dataclass(frozen=True)
class Schedule:
    steps: int = 1000
    batch: int = 16
    optimizer: Literal["muon", "adam"] = "muon"
    learning_rate: float = 3e-3
    weight_decay: float = 0.0
    warmup_steps: int = 100
    # The last share of the steps, over which the rate falls to zero.
    decay_share: float = 0.8
    validate_every: int = 1000

    def __post_init__(self) -> None:
        if min(self.steps, self.batch, self.validate_every) < 1:
            raise ValueError("steps, batch and validate_every must be at least 1")

    def rate(self, step: int) -> float:
        decay = (self.steps - step) / max(self.decay_share * self.steps, 1)
        return self.learning_rate * min((step + 1) / max(self.warmup_steps, 1), 1, decay)


@dataclass
class Run:
    recipe: Recipe
    out: Path
    data: Path | None
    device: torch.device
    seed: int
    resume: bool
    seconds_left: float = math.inf
    curves: list[dict[str, Any]] = field(default_factory=list)
    steps: dict[str, int] = field(default_factory=dict)
    stopped_early: bool = False
    # Each corpus's commit, or a hash of the user's files. A trainer sets it before `fit`, which resumes on no other.
    data_versions: dict[str, str] = field(default_factory=dict)

    def state_path(self, stage: str) -> Path:
        """`hf upload` passes over `.cache/huggingface`, so saved states are never published."""
        return self.out / ".cache" / "huggingface" / f"{stage}.state"

    def record(self, data_versions: dict[str, str], validation: dict[str, Any]) -> dict[str, Any]:
        """What a checkpoint says about its own training."""
        return {
            "recipe": self.recipe.name,
            "settings": self.recipe.values,
            "seed": self.seed,
            "steps": self.steps,
            "complete": not self.stopped_early,
            "data": data_versions,
            "validation": validation,
        }


def fit(
    run: Run,
    stage: str,
    model: nn.Module,
    schedule: Schedule,
    batch_loss: Callable[[int, np.random.Generator], Tensor],
    validate: Callable[[], dict[str, float]],
    tables: tuple[str, ...],
) -> None:
    """Train until the schedule or the run's time ends. `tables` are the recipe's that this stage depends on."""
    optimizers = _optimizers(model, schedule)
    identity = {"seed": run.seed, **{table: run.recipe.values[table] for table in tables}}
    state = _State(run.state_path(stage), model, optimizers, identity, run.data_versions)
    if run.resume and state.path.exists():
        state.load()
    saved_at = time.monotonic()
    deadline = saved_at + run.seconds_left
    with progress_bar(stage, schedule.steps, state.step) as advance, _deferred_interrupt() as interrupts:
        while state.step < schedule.steps and time.monotonic() < deadline and not interrupts:
            rng = np.random.default_rng([run.seed, sum(run.steps.values()) + state.step])
            torch.manual_seed(int(rng.integers(2**31)))
            model.train()
            with torch.autocast(run.device.type, torch.bfloat16, enabled=has_bfloat16(run.device)):
                loss = batch_loss(state.step, rng)
            loss.backward()
            if not nn.utils.clip_grad_norm_(model.parameters(), 1.0).isfinite():
                raise HarmonizeError(
                    "diverged", f"{stage} diverged at step {state.step + 1}; start again with a lower learning_rate"
                )
            for optimizer in optimizers:
                for group in optimizer.param_groups:
                    group["lr"] = schedule.rate(state.step)
                optimizer.step()
                optimizer.zero_grad()
            state.step += 1
            state.losses.append(loss.item())
            advance(f"loss {np.mean(state.losses[-50:]):.3f}")
            if state.step % schedule.validate_every == 0 or state.step == schedule.steps:
                model.eval()
                figures = {"loss": float(np.mean(state.losses)), **validate()}
                state.curve.append({"stage": stage, "step": state.step, **{k: round(v, 4) for k, v in figures.items()}})
                state.losses = []
                log("  ".join(f"{name} {value}" for name, value in state.curve[-1].items()))
                _write_curves(run.out, run.curves + state.curve)
            if time.monotonic() - saved_at > _SAVE_SECONDS:
                state.save()
                saved_at = time.monotonic()
        state.save()
    if interrupts:
        raise KeyboardInterrupt
    model.eval()
    run.seconds_left = deadline - time.monotonic()
    run.curves += state.curve
    run.steps[stage] = state.step
    run.stopped_early |= state.step < schedule.steps
    _write_curves(run.out, run.curves)


@contextmanager
def _deferred_interrupt() -> Iterator[list[int]]:
    """Ctrl-C lets the step finish, so that the saved state is a whole one."""
    interrupts: list[int] = []
    previous = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    try:
        yield interrupts
    finally:
        signal.signal(signal.SIGINT, previous)


def _optimizers(model: nn.Module, schedule: Schedule) -> list[torch.optim.Optimizer]:
    """Only the hidden layers' matrices decay, whichever optimizer moves them."""
    trained = [
        (parameter, name.endswith("weight") and parameter.dim() > 1 and "head" not in name and "table" not in name)
        for name, parameter in model.named_parameters()
        if parameter.requires_grad
    ]
    if schedule.optimizer == "adam":
        # Groups of neighbours keep the model's order, by which a saved state numbers the parameters.
        groups = [
            {"params": [parameter for parameter, _ in neighbours], "weight_decay": schedule.weight_decay * is_hidden}
            for is_hidden, neighbours in itertools.groupby(trained, lambda pair: pair[1])
        ]
        return [torch.optim.AdamW(groups, schedule.learning_rate)]
    hidden = [parameter for parameter, is_hidden in trained if is_hidden]
    rest = [parameter for parameter, is_hidden in trained if not is_hidden]
    adam = torch.optim.AdamW(rest, schedule.learning_rate, betas=(0.9, 0.99 if hidden else 0.999), weight_decay=0)
    return [adam, Muon(hidden, schedule.learning_rate, schedule.weight_decay)] if hidden else [adam]


def _write_curves(out: Path, rows: list[dict[str, Any]]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(
        text, list(dict.fromkeys(["stage", "step", "loss", *(name for row in rows for name in row)]))
    )
    writer.writeheader()
    writer.writerows(rows)
    try:
        write_atomically(out / "curves.csv", text.getvalue().encode())
    except PermissionError:  # Windows locks a file that a spreadsheet shows, which must not end hours of training.
        warn(f"cannot update {out / 'curves.csv'}; another program may have it open")


class _State:
    """Everything needed to go on, in one safetensors file."""

    def __init__(
        self,
        path: Path,
        model: nn.Module,
        optimizers: list[torch.optim.Optimizer],
        identity: dict[str, Any],
        data: dict[str, str],
    ) -> None:
        self.path, self.model, self.optimizers, self.identity = path, model, optimizers, identity
        self.data = data
        self.step = 0
        self.losses: list[float] = []
        self.curve: list[dict[str, Any]] = []

    def save(self) -> None:
        tensors = {f"model/{name}": tensor for name, tensor in self.model.state_dict().items()}
        for number, optimizer in enumerate(self.optimizers):
            for index, entries in optimizer.state_dict()["state"].items():
                tensors |= {f"{number}/{index}/{name}": tensor for name, tensor in entries.items()}
        progress = {
            "identity": self.identity,
            "data": self.data,
            "step": self.step,
            "losses": self.losses,
            "curve": self.curve,
        }
        tensors = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, safetensors.torch.save(tensors, {"progress": json.dumps(progress)}))

    def load(self) -> None:
        try:
            with safetensors.safe_open(self.path, "pt") as file:
                progress = json.loads(file.metadata()["progress"])
                # Copies: an optimizer would keep the mapped tensors, and Windows cannot replace a mapped file.
                tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118 (no dict)
        except safetensors.SafetensorError as error:
            raise HarmonizeError("bad_resume", f"cannot resume: {self.path} is corrupt ({error})") from None
        began = progress["identity"]
        if changed := [name for name, value in self.identity.items() if began.get(name) != value]:
            raise HarmonizeError("bad_resume", f"cannot resume: the run began with other values for {changed[0]}")
        data = progress.get("data") or self.data
        if changed := sorted(name for name, _ in data.items() ^ self.data.items()):
            raise HarmonizeError(
                "bad_resume",
                f"cannot resume: the run began on other data ({changed[0]} differs); "
                "give the same --data, or use --force in place of --resume",
            )
        self.step, self.losses, self.curve = progress["step"], progress["losses"], progress["curve"]
        weights = {}
        states = [optimizer.state_dict() for optimizer in self.optimizers]
        for path, tensor in tensors.items():
            match path.split("/"):
                case ["model", name]:
                    weights[name] = tensor
                case [number, index, name]:
                    states[int(number)]["state"].setdefault(int(index), {})[name] = tensor
        self.model.load_state_dict(weights)
        for optimizer, state in zip(self.optimizers, states, strict=True):
            optimizer.load_state_dict(state)
