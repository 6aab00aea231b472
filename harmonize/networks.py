"""Both networks on one device."""

from collections.abc import Sequence

import torch
from torch import nn

from harmonize.authorship.classifier import PREFIX
from harmonize.authorship.inference import summarise
from harmonize.authorship.model import MultiplicativeLSTM
from harmonize.devices import choose_device
from harmonize.errors import HarmonizeError
from harmonize.harmony.cyclic import CyclicLinear
from harmonize.harmony.inference import score_harmony
from harmonize.harmony.model import HarmonyTransformer
from harmonize.harmony.settings import CHORD_FIT
from harmonize.plan import Plan
from harmonize.stages import ModelInputs, Scores

# On a CPU, larger batches only fall out of its caches.
_CPU_BATCH, _ACCELERATOR_BATCH = 8, 1024
_MLSTM_WINDOWS_PER_HARMONY_WINDOW = 8


class Networks:
    def __init__(self, plan: Plan, device: str | None = None, batch_size: int | None = None) -> None:
        if batch_size is not None and batch_size < 1:
            raise HarmonizeError("bad_option", "the batch size must be at least 1")
        self.device = choose_device(device)
        self.batch_size = batch_size or (_CPU_BATCH if self.device.type == "cpu" else _ACCELERATOR_BATCH)
        # Building a model draws random weights, which must not move the caller's random state.
        with torch.random.fork_rng(devices=[]):
            self.harmony = plan.harmony and HarmonyTransformer(plan.harmony[0])
            self.authorship = plan.authorship and MultiplicativeLSTM(plan.authorship[0])
        for kind, model in (("harmony", self.harmony), ("authorship", self.authorship)):
            if model:
                self._load(model, plan, kind)

    def _load(self, model: nn.Module, plan: Plan, kind: str) -> None:
        checkpoint = plan.checkpoints[kind]
        with checkpoint.interpreted():
            model.load_state_dict(
                {
                    name: torch.from_numpy(tensor)
                    for name, tensor in checkpoint.tensors.items()
                    if not name.startswith((PREFIX, CHORD_FIT))
                }
            )
        for module in model.to(self.device).eval().modules():
            if isinstance(module, CyclicLinear):
                module.freeze()

    def score(self, inputs: Sequence[ModelInputs]) -> list[Scores]:
        features = [entry.features for entry in inputs if entry.features is not None]
        windows = [entry.windows for entry in inputs if entry.windows is not None]
        harmony = iter(score_harmony(self.harmony, features, self.batch_size) if self.harmony else ())
        batch_size = self.batch_size * _MLSTM_WINDOWS_PER_HARMONY_WINDOW
        authorship = iter(summarise(self.authorship, windows, batch_size) if self.authorship else ())
        return [
            Scores(
                None if entry.features is None else next(harmony), None if entry.windows is None else next(authorship)
            )
            for entry in inputs
        ]
