"""A simulated accelerator: it holds real values and refuses what CUDA refuses.

With it, a tensor left on the CPU is caught on a machine that has no GPU.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils import backend_registration
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing

from autograder.worker.modes import Mode, unwatched

NAME = "simulated"
_set_up = getattr(backend_registration, "_setup_privateuseone_for_python_backend", None)
AVAILABLE = _set_up is not None
# The errors that an answer earns on a real device too, or by asking for one by name.
REFUSALS = re.compile(
    r"same device|device type tensor to numpy|not compiled with CUDA|NVIDIA driver|No CUDA GPUs"
    r"|torch\.cuda\.\w+Tensor"
)

aten = torch.ops.aten
_CROSS_DEVICES = {aten.copy_, aten._to_copy, aten.fill_, aten.is_same_size}
_TAKE_INDICES = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
_FROM_DATA = {torch.tensor, torch.as_tensor, torch.asarray, Tensor.new_tensor}
_SET_DATA = Tensor.data.__set__  # type: ignore[attr-defined]


class CannotSimulate(BaseException):
    """The answer does something legal that this device cannot do. Not an answer's to catch."""


def register() -> None:
    """Must come before any backward pass, and rules out real CUDA in this process."""
    if _set_up and not hasattr(torch, NAME):
        _set_up(NAME)
        backend = getattr(torch, NAME)
        backend.get_amp_supported_dtype = lambda: [torch.float16, torch.bfloat16]


@contextmanager
def simulation() -> Iterator[None]:
    class Generator(torch.Generator):
        def __new__(cls, device: Any = "cpu") -> Any:
            return real_generator()

    def swap_keeping_hooks(tensor: Tensor, other: Tensor) -> None:
        real_swap(tensor, other)
        if hooks := tensor._backward_hooks:
            tensor._backward_hooks = hooks  # registers them with its new contents

    real_generator, real_swap = torch.Generator, torch.utils.swap_tensors
    real_inference = torch._C._InferenceMode
    torch.utils.swap_tensors = swap_keeping_hooks
    torch.Generator = Generator  # type: ignore[misc]
    # Inference mode would take operations past this device. Its tensors are tried on the CPU.
    torch._C._InferenceMode = lambda on: torch.set_grad_enabled(not on)  # type: ignore
    # Otherwise `module.to()` makes new parameters, and so unties tied ones.
    torch.__future__.set_swap_module_params_on_conversion(True)
    try:
        with _Operations(), _PythonConveniences(), torch.autograd.set_multithreading_enabled(False):
            yield
    finally:
        torch.__future__.set_swap_module_params_on_conversion(False)
        torch.utils.swap_tensors = real_swap
        torch.Generator, torch._C._InferenceMode = real_generator, real_inference  # type: ignore[misc]


class DeviceTensor(Tensor):
    held: Tensor

    def __new__(cls, held: Tensor) -> "DeviceTensor":
        if held.layout != torch.strided:
            raise CannotSimulate("a sparse tensor")
        if held.is_conj() or held.is_neg():
            held = held.clone()
        tensor = Tensor._make_wrapper_subclass(
            cls, held.shape, held.stride(), held.storage_offset(), dtype=held.dtype, device=_here()
        )
        tensor.held = held
        return tensor

    def __repr__(self) -> str:  # type: ignore[override]
        return f"{repr(self.held)[:-1]}, device='{self.device}')"

    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    @classmethod
    def __torch_dispatch__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:  # type: ignore[override]
        with unwatched():
            return _run(func, args, kwargs or {})


class _Operations(TorchDispatchMode):
    """Also sees the operations that make a tensor from nothing."""

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # skipping it would import it, which takes seconds

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        with unwatched():  # the function modes have had their turn
            return _run(func, args, kwargs or {})


def _run(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Run an operation on the tensors that are held, and wrap its result."""
    tensors: dict[int, Tensor] = {}

    def unwrap(tensor: Tensor) -> Tensor:
        held = tensor.held if isinstance(tensor, DeviceTensor) else tensor
        tensors[id(held)] = tensor
        return held

    plain_args = _map(unwrap, args)
    plain_kwargs = {name: _map(unwrap, value) for name, value in kwargs.items()}
    on_cpu = [tensor for tensor in tensors.values() if not isinstance(tensor, DeviceTensor)]
    on_device = len(on_cpu) < len(tensors)
    if on_device and on_cpu:
        _refuse_mixing(func, args, on_cpu)
    if kwargs.get("device") is not None:
        on_device = kwargs["device"].type == NAME
        plain_kwargs["device"] = torch.device("cpu") if on_device else kwargs["device"]
    result = func(*plain_args, **plain_kwargs)
    if not on_device:
        return result
    if not func._schema.is_mutable:
        return _map(DeviceTensor, result)
    if torch.Tag.inplace_view in func.tags:  # the wrapper's shape has to follow
        return return_and_correct_aliasing(func, args, kwargs, args[0])
    if any(tensor.shape != unwrap(tensor).shape for tensor in list(tensors.values())):
        raise CannotSimulate("an out= tensor that changes shape")
    return _map(lambda held: tensors.get(id(held), held), result)


def _refuse_mixing(func: Any, args: Any, on_cpu: list[Tensor]) -> None:
    if func.overloadpacket in _CROSS_DEVICES:
        return
    first_on_cpu = any(tensor is args[0] for tensor in on_cpu)
    if func.overloadpacket in _TAKE_INDICES:  # CPU indices are fine, CPU values are not
        on_cpu = [tensor for tensor in on_cpu if all(tensor is not index for index in args[1])]
    # A CPU tensor with no axes counts as a number, unless it is written to or stacked.
    joined = func.overloadpacket in (aten.cat, aten.stack)
    if any(t.dim() or joined for t in on_cpu) or (first_on_cpu and func._schema.is_mutable):
        raise RuntimeError(
            f"Expected all tensors to be on the same device, but found {_here()} and cpu"
        )


class _PythonConveniences(Mode):
    """What torch does for a real device in C++, below the reach of a dispatch mode."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        first = args[0] if args else None
        if func in _FROM_DATA:
            return _from_data(func, args, kwargs)
        if func == _SET_DATA and args[0].device != args[1].device:
            return torch.utils.swap_tensors(first, _alike(args[0], args[1].detach()))
        if not isinstance(first, DeviceTensor):
            return self.proceed(func, types, args, kwargs)
        if func in (Tensor.numpy, Tensor.__array__) and not kwargs.get("force"):
            raise TypeError(f"can't convert {_here()} device type tensor to numpy")
        if func in (Tensor.tolist, Tensor.numpy, Tensor.__format__):
            return func(first.detach().cpu(), *args[1:], **kwargs)
        if func is Tensor.__deepcopy__:
            return _alike(first, first.detach().clone())
        if func is Tensor.new and isinstance(args[-1], list):
            return _from_data(Tensor.new_tensor, args, kwargs)
        if func in (Tensor.__getitem__, Tensor.__setitem__):
            values = [
                torch.as_tensor(v, dtype=first.dtype) if np.isscalar(v) else v for v in args[2:]
            ]
            args = (first, _indices_on_cpu(args[1]), *values)
        if func == _SET_DATA and isinstance(args[1], DeviceTensor):
            first.held = args[1].held
        return func(*args, **kwargs)


def _alike(old: Tensor, new: Tensor) -> Tensor:
    """`new`, as a parameter and needing gradients if `old` is and does."""
    if isinstance(old, torch.nn.Parameter):
        return torch.nn.Parameter(new, old.requires_grad)
    return new.requires_grad_(old.requires_grad)


def _from_data(func: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Tensor:
    """Build on the CPU, then move."""
    *like, data = args or [kwargs.pop("data")]
    source = like[0] if like else data
    device = kwargs.pop("device", None) or getattr(source, "device", "cpu")
    requires_grad = kwargs.pop("requires_grad", False)
    like = [torch.empty(0, dtype=tensor.dtype) for tensor in like]
    tensor = func(*like, _map(Tensor.cpu, data), **kwargs).to(device)
    return tensor.requires_grad_() if requires_grad else tensor


def _indices_on_cpu(index: Any) -> Any:
    if isinstance(index, tuple):
        return tuple(_indices_on_cpu(part) for part in index)
    if isinstance(index, list | range | np.ndarray):
        indices = torch.as_tensor(_map(Tensor.cpu, index))
        return indices if indices.numel() else indices.long()
    return index


def _map(change: Callable[[Tensor], Any], value: Any) -> Any:
    if isinstance(value, Tensor):
        return change(value)
    if (kind := type(value)) is tuple or kind is list:
        return kind([_map(change, item) for item in value])
    return value


@cache
def _here() -> torch.device:
    return torch.device(NAME, 0)
