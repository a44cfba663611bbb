"""Lets a script put PyTorch's tensors on "cuda" where there is none.

They are CPU tensors whose storage bears a mark, so views share it. A mode sees every call of PyTorch: it sends "cuda"
to the CPU, marks what comes of marked tensors, and answers the questions about their device.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from . import clock, memory, torch_arithmetic

DEVICE = torch.device("cuda", 0)

_EMPTY = {torch.empty, torch.empty_like, torch.empty_strided, torch.Tensor.new_empty, torch.Tensor.new_empty_strided}
# These may return the very memory that they were given.
_SHARING = {torch.as_tensor, torch.asarray}


def names_gpu(device: Any) -> bool:
    if isinstance(device, int):
        device = f"cuda:{device}"
    if not isinstance(device, (str, torch.device)):
        return False
    with torch._C.DisableTorchFunction():
        device = torch.device(device)
    if device.type == "cuda" and device.index:
        raise RuntimeError("CUDA error: invalid device ordinal")
    return bool(device.type == "cuda")


def _storage(tensor: Any) -> Any:
    """None for a sparse tensor, and others that have none."""
    with torch._C.DisableTorchFunction():
        try:
            return tensor.untyped_storage()
        except (NotImplementedError, RuntimeError):
            return None


def is_on_gpu(tensor: Any) -> bool:
    return memory.state_of(_storage(tensor)) is not None


def tensors_in(value: Any) -> Iterator[Any]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, (tuple, list)) and value and not isinstance(value[0], (int, float)):
        for item in value:
            yield from tensors_in(item)


def mark(value: Any) -> Any:
    for tensor in tensors_in(value):
        if (storage := _storage(tensor)) is not None:
            memory.put_on_gpu(storage)
    return value


def _moved(result: Any, source: Any, *, to_gpu: bool) -> Any:
    """A move between the host and the GPU is always a copy."""
    if to_gpu != is_on_gpu(source) and _storage(result) is _storage(source):
        result = result.clone()
    return mark(result) if to_gpu else result


def _to(tensor: Any, *args: Any, **kwargs: Any) -> Any:
    target = args[0] if args else kwargs.get("device", kwargs.get("other"))
    if isinstance(target, torch.Tensor):
        to_gpu = is_on_gpu(target)
    elif target is None or isinstance(target, torch.dtype):
        to_gpu = is_on_gpu(tensor)
    elif (to_gpu := names_gpu(target)) and args:
        args = ("cpu", *args[1:])
    elif to_gpu:
        kwargs["device"] = "cpu"
    return _moved(tensor.to(*args, **kwargs), tensor, to_gpu=to_gpu)


def _cuda(tensor: Any, device: Any = None, non_blocking: bool = False, **kwargs: Any) -> Any:
    return _to(tensor, DEVICE if device is None else device, **kwargs)


def _type(tensor: Any, dtype: Any = None, *args: Any, **kwargs: Any) -> Any:
    if dtype is None:
        return tensor.type().replace("torch.", "torch.cuda.") if is_on_gpu(tensor) else tensor.type()
    if isinstance(dtype, torch.dtype):
        return _to(tensor, dtype)
    name = dtype if isinstance(dtype, str) else f"{dtype.__module__}.{dtype.__name__}"
    return _moved(tensor.type(name.replace(".cuda", ""), *args, **kwargs), tensor, to_gpu=".cuda" in name)


def _describe(tensor: Any, **kwargs: Any) -> Any:
    with Mode():
        return torch._tensor_str._str(tensor, **kwargs)


def _by_name(function: Callable[..., Any]) -> Callable[..., Any]:
    """With no GPU, PyTorch does not know which kind of device a bare number means."""

    def call(*args: Any, **kwargs: Any) -> Any:
        if args and type(args[0]) is int:
            args = (f"cuda:{args[0]}", *args[1:])
        return function(*args, **kwargs)

    return call


_REPLACED: dict[Any, Callable[..., Any]] = {
    torch.Tensor.to: _to,
    torch.Tensor.cuda: _cuda,
    torch.Tensor.cpu: lambda tensor, **kwargs: _to(tensor, "cpu", **kwargs),
    torch.Tensor.type: _type,
    torch.Tensor.type_as: lambda tensor, other: _to(tensor, other),
    torch.Tensor.pin_memory: lambda tensor, *_, **__: tensor.clone(),
    torch.Tensor.record_stream: lambda *_: None,
    torch.device: _by_name(torch.device),
    torch._C._nn._parse_to: _by_name(torch._C._nn._parse_to),
}
_REPLACED_ON_GPU: dict[Any, Callable[..., Any]] = {
    torch.Tensor.device.__get__: lambda _: DEVICE,
    torch.Tensor.is_cuda.__get__: lambda _: True,
    torch.Tensor.is_cpu.__get__: lambda _: False,
    torch.Tensor.get_device: lambda _: 0,
    torch.Tensor.data_ptr: memory.expose,
    torch.Tensor.__repr__: _describe,
    torch.Tensor.__format__: lambda tensor, form: (
        format(tensor, form) if form or tensor.dim() == 0 else _describe(tensor)
    ),
}


def _may_write(function: Any, kwargs: dict[str, Any]) -> bool:
    name = getattr(function, "__name__", "").partition(".")[0]
    in_place = name.endswith("_") and name not in ("__get__", "__getitem__", "__len__", "requires_grad_")
    return in_place or "out" in kwargs or bool(kwargs.get("inplace"))


def _mark_new(result: Any, inputs: list[Any], *, is_blank: bool) -> None:
    for tensor in tensors_in(result):
        storage = _storage(tensor)
        if storage is not None and not any(storage is each for each in inputs):
            if is_blank:
                storage.fill_(0)
            memory.put_on_gpu(storage, is_blank=is_blank)
            clock.now.torch_operations += not is_blank


def dispatch(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if function in _REPLACED:
        return _REPLACED[function](*args, **kwargs)
    if function in _REPLACED_ON_GPU and is_on_gpu(args[0]):
        return _REPLACED_ON_GPU[function](*args, **kwargs)

    inputs = [_storage(tensor) for value in (*args, *kwargs.values()) for tensor in tensors_in(value)]
    states = list(filter(None, map(memory.state_of, inputs)))
    device = kwargs.get("device")
    to_gpu = bool(states) if device is None else names_gpu(device)
    if to_gpu and device is not None:
        kwargs = {**kwargs, "device": "cpu"}
    if kwargs.get("pin_memory"):
        kwargs = {**kwargs, "pin_memory": False}
    if states and _may_write(function, kwargs):
        clock.now.torch_operations += 1
        for state in states:
            state.is_blank = False

    result = torch_arithmetic.compute(function, args, kwargs) if to_gpu else function(*args, **kwargs)
    if function in _SHARING and to_gpu != bool(states):
        result = result.clone()
    if to_gpu:
        _mark_new(result, inputs, is_blank=function in _EMPTY)
    return result


class Mode(TorchFunctionMode):  # type: ignore[misc]
    """PyTorch takes a mode away while it handles a call, so code that PyTorch calls back must enter it again."""

    def __torch_function__(
        self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        return dispatch(func, args, kwargs or {})


def install() -> None:
    Mode().__enter__()
