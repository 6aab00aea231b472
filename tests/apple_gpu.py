"""A stand-in for Apple's GPU.

Its tensors compute on the CPU, but say that they are on `mps` and keep its rules: no float64, no NumPy, no mixing
with the CPU's tensors. Every operation on them is recorded, to be looked up in torch's own list of kernels.
"""

from functools import cache
from importlib.resources import files

import torch
import yaml
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from harmonize.pipeline import devices

MPS = torch.device("mps")
_ANY_DEVICE = {"CompositeExplicitAutograd", "CompositeExplicitAutogradNonFunctional", "CompositeImplicitAutograd"}
# These take tensors from both sides.
_BRIDGES = {"__getitem__", "__setitem__", "copy_", "_has_compatible_shallow_copy_type"}


@cache
def _declarations():
    text = (files("torchgen") / "packaged/ATen/native/native_functions.yaml").read_text(encoding="utf-8")
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return {entry["func"].partition("(")[0]: entry for entry in yaml.load(text, loader)}


def has_mps_kernel(operation):
    entry = _declarations()[operation]
    backends = {backend for names in entry.get("dispatch", ()) for backend in names.split(", ")}
    if backends & {"MPS", *_ANY_DEVICE}:
        return True
    return has_mps_kernel(entry["structured_delegate"]) if "structured_delegate" in entry else not backends


def _tensors(*nested):
    return [leaf for leaf in tree_leaves(nested) if isinstance(leaf, Tensor)]


def _is_there(tensor):
    return getattr(tensor.untyped_storage(), "on_apple_gpu", False)


def _is_mps(value):
    return isinstance(value, str | torch.device) and str(value).startswith("mps")


class _Recorder(TorchDispatchMode):
    def __init__(self, gpu):
        super().__init__()
        self.gpu = gpu

    def __torch_dispatch__(self, func, _, args=(), kwargs=None):
        name = func.name().removeprefix("aten::")
        if func.namespace == "aten":
            with self:  # In inference mode a composite arrives whole, and would hide the kernels that it needs.
                if (parts := func.decompose(*args, **kwargs or {})) is not NotImplemented:
                    return parts
        result = func(*args, **kwargs or {})
        # The CPU's own variant of attention is chosen below the level at which the device is pretended.
        if func.namespace == "aten" and "_for_cpu" not in name:
            self.gpu.operations.add(name)
            if not func.is_view:
                self.gpu.graphs.add((name, *(tensor.shape for tensor in _tensors(args))))
                self.gpu.allocate(max((tensor.nbytes for tensor in _tensors(result)), default=0))
        return result


class AppleGpu(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.operations, self.graphs = set(), set()
        self.largest_tensor, self.refusals = float("inf"), 0
        self.fault = None

    def without_kernel(self):
        assert len(self.operations) > 10
        return sorted(name for name in self.operations if not has_mps_kernel(name))

    def allocate(self, size):
        if self.fault:
            raise self.fault
        if size > self.largest_tensor:
            self.refusals += 1
            raise RuntimeError("MPS backend out of memory (MPS allocated: 9.00 GiB). Tried to allocate 1 GiB.")

    def __torch_function__(self, func, _, args=(), kwargs=None):
        kwargs = kwargs or {}
        name = getattr(func, "__name__", "")
        if name in ("device", "_parse_to", "__set__"):
            return func(*args, **kwargs)
        inputs = args[:1] if name == "__deepcopy__" else _tensors(args, kwargs)
        there = any(map(_is_there, inputs))
        if name == "__get__" and there and func.__self__.__name__ in ("device", "is_cpu", "is_mps"):
            return {"device": MPS, "is_cpu": False, "is_mps": True}[func.__self__.__name__]
        target = kwargs.get("device") or next(
            (arg for arg in args if name == "to" and isinstance(arg, str | torch.device)), None
        )
        if there and (name == "cpu" or (target and not _is_mps(target))):
            return func(*args, **kwargs).clone()
        if _is_mps(target):
            args = ["cpu" if _is_mps(arg) else arg for arg in args]
            kwargs = {key: "cpu" if _is_mps(value) else value for key, value in kwargs.items()}
        elif not there:
            return func(*args, **kwargs)
        elif name in ("numpy", "__array__"):
            raise TypeError("can't convert mps:0 device type tensor to numpy")
        elif name not in _BRIDGES and any(tensor.dim() and not _is_there(tensor) for tensor in inputs):
            raise RuntimeError(f"{name} expected all tensors to be on the same device")
        with _Recorder(self):
            result = func(*args, **kwargs)
            if not there and any(result is tensor for tensor in inputs):
                result = result.clone()
        for tensor in _tensors(result):
            if tensor.dtype == torch.float64:
                raise TypeError(f"{name}: the MPS framework doesn't support float64")
            if name != "copy_":
                tensor.untyped_storage().on_apple_gpu = True
        return result


def plugged_in(monkeypatch):
    """The stand-in, to be entered, as the machine's only accelerator."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.mps, "device_count", lambda: 1)
    monkeypatch.setattr(devices, "_owner", None)
    return AppleGpu()
