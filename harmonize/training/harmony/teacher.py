"""A mean teacher (Tarvainen and Valpola 2017), for the styles whose labels are few and open to dispute.

The network sees some of those windows with holes in them, and learns partly from what the running average of its own
weights makes of the whole window. That keeps it from learning each annotator's choices by heart.
"""

import copy
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from harmonize.harmony.frames import CONTEXT_FEATURES
from harmonize.harmony.model import HarmonyTransformer
from harmonize.training.harmony.losses import Lesson

_BEAT_FRAMES, _BAR_FRAMES = 4, 16


@dataclass(frozen=True)
class Teaching:
    # Without styles there is no teacher.
    styles: list[str] = field(default_factory=list)
    # The teacher's share of those windows' loss, which it reaches after `ramp_steps`.
    share: float = 0.6
    ramp_steps: int = 1000
    averaged_steps: int = 400
    # The share of those windows that get holes. If all do, the network takes a whole window for another style.
    holed: float = 0.6
    # The mean chance that a pitch class is hidden for a beat, and that a feature is hidden for a bar.
    hidden_pitches: float = 0.06
    hidden_features: float = 0.1

    def __post_init__(self) -> None:
        if max(self.share, self.hidden_pitches, self.hidden_features) >= 1:
            raise ValueError("share, hidden_pitches and hidden_features must be below 1")
        if min(self.ramp_steps, self.averaged_steps) < 1:
            raise ValueError("ramp_steps and averaged_steps must be at least 1")


class Teacher(nn.Module):
    """Holds the student too, so that one saved state resumes both."""

    steps: Tensor
    about_notes: Tensor

    def __init__(self, student: HarmonyTransformer, settings: Teaching) -> None:
        super().__init__()
        self.student, self.settings = student, settings
        self.average = copy.deepcopy(student).requires_grad_(False)
        self.register_buffer("steps", torch.tensor(0))
        about_notes = torch.tensor([name not in CONTEXT_FEATURES for name in student.settings.features])
        self.register_buffer("about_notes", about_notes, persistent=False)

    @torch.no_grad()
    def prepare(self, frames: Tensor, styles: list[str]) -> tuple[Tensor, Lesson | None]:
        """What the student sees in this step, and what the teacher says of it."""
        steps = int(self.steps.add_(1))
        # Early on, the average covers only the last quarter of the steps.
        weight = 1 / min(steps / 4 + 1, self.settings.averaged_steps)
        torch._foreach_lerp_([*self.average.parameters()], [*self.student.parameters()], weight)
        taught = [row for row, style in enumerate(styles) if style in self.settings.styles]
        if not taught:
            return frames, None
        rows = torch.tensor(taught, device=frames.device)
        share = self.settings.share * min(steps / self.settings.ramp_steps, 1)
        lesson = Lesson(rows, self.average.eval()(frames[rows]), share)
        return frames.index_copy(0, rows, self._with_holes(frames[rows])), lesson

    def _with_holes(self, frames: Tensor) -> Tensor:
        by_pitch = frames.unflatten(1, (12, -1))
        windows, _, features, length = by_pitch.shape

        def kept(rows: tuple[int, int], span: int, chance: Tensor) -> Tensor:
            draws = torch.rand(windows, *rows, length // span + 1, device=frames.device)
            return (draws >= chance).repeat_interleave(span, -1)[..., :length]

        choice, severity = torch.rand(2, windows, 1, 1, 1, device=frames.device)
        is_holed = choice < self.settings.holed
        pitch_chance = 2 * self.settings.hidden_pitches * severity * is_holed
        by_pitch = by_pitch * (kept((12, 1), _BEAT_FRAMES, pitch_chance) | ~self.about_notes[:, None])
        feature_chance = self.settings.hidden_features * is_holed
        return (by_pitch * (kept((1, features), _BAR_FRAMES, feature_chance) / (1 - feature_chance))).flatten(1, 2)
