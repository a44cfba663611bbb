"""Runs one of PyTorch's operations on the CPU, for tensors that the script believes are on a GPU."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from . import clock, gpu

_PRODUCTS = {
    *(torch.matmul, torch.mm, torch.bmm, torch.addmm, torch.Tensor.matmul, torch.Tensor.__matmul__),
    *(functional.linear, functional.conv1d, functional.conv2d, functional.scaled_dot_product_attention),
}
# A GPU sums halves in single precision. On the CPU some of these do not, and the others are very slow.
_LONG_SUMS = _PRODUCTS | {functional.layer_norm, functional.group_norm, torch.layer_norm, torch.group_norm}
_LARGEST_BENCHMARKED_BYTES = 1 << 20


def _call_with(change: Callable[[Any], Any], function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    def changed(value: Any) -> Any:
        return change(value) if isinstance(value, torch.Tensor) else value

    return function(*map(changed, args), **{name: changed(value) for name, value in kwargs.items()})


def compute(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if function not in _LONG_SUMS or kwargs.keys() & {"out", "out_dtype"}:
        return function(*args, **kwargs)
    tensors = [each for each in (*args, *kwargs.values()) if isinstance(each, torch.Tensor)]

    # A benchmark's baseline can take a CPU hours, and is given no time anyway.
    is_large = sum(tensor.numel() * tensor.element_size() for tensor in tensors) > _LARGEST_BENCHMARKED_BYTES
    if function in _PRODUCTS and is_large and clock.purpose.get() is clock.Purpose.BENCHMARK:
        gpu.note("PyTorch's large matrix products under do_bench were not computed, and gave zeros.")
        shaped = _call_with(lambda tensor: tensor.to("meta"), function, args, kwargs)
        return torch.zeros_like(shaped, device="cpu", requires_grad=shaped.requires_grad)

    kinds = {tensor.dtype for tensor in tensors if tensor.is_floating_point()}
    if kinds in ({torch.float16}, {torch.bfloat16}) and not torch.is_autocast_enabled("cpu"):
        wide = _call_with(lambda each: each.float() if each.is_floating_point() else each, function, args, kwargs)
        return wide.to(kinds.pop())
    return function(*args, **kwargs)
