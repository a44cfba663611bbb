"""The parts of PyTorch, beyond its tensors, that must be told of the GPU that is not there."""

from __future__ import annotations

import functools
import sys
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import torch
import torch.utils._device

from . import gpu, memory
from .torch_tensors import Mode, dispatch, is_on_gpu, mark, names_gpu, tensors_in

_differentiates_on_gpu = ContextVar("differentiates_on_gpu", default=False)


def _in_mode(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        with Mode():
            return function(*args, **kwargs)

    return call


def _change_autograd() -> None:
    """Gradients are made in C++, out of the mode's sight, so they are marked as they reach the script's `backward`."""
    run_backward = torch.autograd._engine_run_backward
    apply = torch.autograd.function.BackwardCFunction.apply

    def run_in_mode(outputs: Any, *args: Any, **kwargs: Any) -> Any:
        token = _differentiates_on_gpu.set(any(map(is_on_gpu, tensors_in(outputs))))
        try:
            return _in_mode(run_backward)(outputs, *args, **kwargs)
        finally:
            _differentiates_on_gpu.reset(token)

    def apply_to_marked(node: Any, *gradients: Any) -> Any:
        return apply(node, *(mark(gradients) if _differentiates_on_gpu.get() else gradients))

    torch.autograd._engine_run_backward = run_in_mode
    torch.autograd.function.BackwardCFunction.apply = apply_to_marked


def _change_default_device() -> None:
    """`torch.set_default_device` is a mode too, which PyTorch always runs after ours."""

    def give_device(context: Any, func: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func in torch.utils._device._device_constructors() and kwargs.get("device") is None:
            return dispatch(func, args, {**kwargs, "device": context.device})
        return func(*args, **kwargs)

    torch.utils._device.DeviceContext.__torch_function__ = give_device


def _change_autocast() -> None:
    enter, leave = torch.autocast.__enter__, torch.autocast.__exit__

    def enter_with_cpu(context: Any) -> Any:
        if context.device == "cuda":
            context.warpdial_twin = torch.autocast("cpu", context.fast_dtype, enabled=context._enabled)
            enter(context.warpdial_twin)
        return enter(context)

    def leave_with_cpu(context: Any, *error: Any) -> Any:
        result = leave(context, *error)
        if context.device == "cuda":
            leave(context.warpdial_twin, *error)
        return result

    torch.autocast.__enter__, torch.autocast.__exit__ = enter_with_cpu, leave_with_cpu


def _change_generators() -> None:
    plain = torch.Generator

    class Kind(type(plain)):  # type: ignore[misc]
        def __instancecheck__(cls, value: Any) -> bool:
            return isinstance(value, plain)

        def __call__(cls, device: Any = "cpu") -> Any:
            return plain("cpu" if names_gpu(device) else device)

    torch.Generator = Kind("Generator", (plain,), {"__module__": "torch"})


def _change_custom_operators() -> None:
    register = torch.library.CustomOpDef.register_kernel

    def register_for_cpu(definition: Any, device_types: Any, fn: Any = None, /) -> Any:
        if fn is None:
            return functools.partial(register_for_cpu, definition, device_types)
        kinds = [device_types] if isinstance(device_types, str) or device_types is None else list(device_types)
        # The CPU's kernel must not take the place of the GPU's.
        if kinds == ["cpu"] and "cuda" in definition._backend_fns:
            return fn
        register(definition, list({*kinds, "cpu"}) if "cuda" in kinds else device_types, _in_mode(fn))
        return fn

    torch.library.CustomOpDef.register_kernel = register_for_cpu


def _change_threads() -> None:
    """A mode holds for one thread."""
    start = threading.Thread.start

    def start_in_mode(thread: Any) -> None:
        thread.run = _in_mode(thread.run)
        start(thread)

    setattr(threading.Thread, "start", start_in_mode)  # noqa: B010


def _load_storage(storage: Any, location: str) -> Any:
    if not location.startswith("cuda"):
        return None
    memory.put_on_gpu(getattr(storage, "_untyped_storage", storage))
    return storage


def _leave_uncompiled(model: Any = None, **_options: Any) -> Any:
    gpu.note("torch.compile was left out: its functions ran as they are written, and it made no kernels.")
    return _leave_uncompiled if model is None else model


def refuse_cuda_extensions() -> None:
    """Their launches would go to NVIDIA's runtime, and fail unnoticed."""
    extensions: Any = sys.modules["torch.utils.cpp_extension"]
    build = extensions._jit_compile

    def build_for_cpu(name: str, sources: Any, *args: Any, **kwargs: Any) -> Any:
        if any(str(source).endswith(".cu") for source in ([sources] if isinstance(sources, str) else sources)):
            gpu.lack("a PyTorch extension in CUDA C++")
        return build(name, sources, *args, **kwargs)

    extensions._jit_compile = build_for_cpu


def install() -> None:
    _change_autograd()
    _change_default_device()
    _change_autocast()
    _change_generators()
    _change_custom_operators()
    _change_threads()
    # PyTorch's own entries start at priority 10.
    torch.serialization.register_package(0, lambda each: "cuda:0" if memory.state_of(each) else None, _load_storage)
    torch.compile = _leave_uncompiled
