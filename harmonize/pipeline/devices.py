"""Choosing a device."""

import torch

from harmonize.errors import HarmonizeError


def choose_device(name: str | None) -> torch.device:
    if name in (None, "auto"):
        return torch.device("cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu")
    kind, _, index = name.partition(":")
    if kind not in ("cpu", "cuda", "mps") or not (index.isdecimal() or name == kind):
        raise HarmonizeError("bad_device", f"unknown device {name!r}; use cpu, cuda, cuda:N or mps")
    if kind != "cpu" and int(index or 0) >= getattr(torch, kind).device_count():
        raise HarmonizeError("bad_device", f"device {name!r} is not available here")
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 runs in hardware; emulated, it is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
