"""Turns what a script passes to a kernel into addresses on the simulated GPU, and those into its parameters."""

from __future__ import annotations

import copy
import struct
from collections.abc import Callable, Iterator
from typing import Any

from triton.backends.nvidia.driver import make_tensordesc_arg

from . import gpu, memory, tensor_maps
from .imported import is_instance

_FLOAT_FORMATS = {"fp16": "<e", "fp32": "<f", "f32": "<f", "fp64": "<d"}
_ELEMENTS = {"fp16": "f16", "bf16": "bf16", "fp32": "f32", "fp64": "f64"} | {
    f"{sign}{bits}": f"{sign}{bits}" for sign in "iu" for bits in (8, 16, 32, 64)
}


class Pointer:
    """Stands for a tensor, at its address on the GPU. Triton asks it for `dtype` and `data_ptr`."""

    def __init__(self, tensor: Any, address: int) -> None:
        self._tensor = tensor
        self._address = address

    def data_ptr(self) -> int:
        return self._address

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tensor, name)


def _is_descriptor(value: Any) -> bool:
    return hasattr(value, "block_shape") and hasattr(value, "base")


def _map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, tuple):
        items = [_map_leaves(item, change) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    if _is_descriptor(value):
        descriptor = copy.copy(value)
        descriptor.base = change(value.base)
        return descriptor
    return change(value)


def _locate(value: Any) -> tuple[int, memory.Span] | None:
    if is_instance(value, "numpy", "ndarray"):
        kind = value.dtype
        if kind.kind not in "biuf" or kind.itemsize > 8 or not kind.isnative:
            raise TypeError(f"a Triton kernel cannot take an array of dtype {kind}")
    located = memory.locate(value)
    if located is not None or not hasattr(value, "data_ptr"):
        return located
    # A wrapper, as from `triton.reinterpret`, holds the tensor or the array that its address lies in.
    names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
    for host, span in filter(None, (memory.locate(getattr(value, name, None)) for name in names)):
        if span.start <= value.data_ptr() < span.end:
            return value.data_ptr(), span
        if memory.state_of(span.owner) is not None and hasattr(value, "base"):
            return host, span
    return None


def place(values: tuple[Any, ...]) -> tuple[tuple[Any, ...], memory.Placement]:
    """The same values, with a Pointer for each tensor or array, and a Python number for each of NumPy's."""
    located: dict[int, tuple[int, memory.Span] | None] = {}
    _map_leaves(values, lambda value: located.setdefault(id(value), _locate(value)))
    placement = memory.Placement([span for _, span in filter(None, located.values())] + memory.exposed_spans())

    def translate(value: Any) -> Any:
        if where := located[id(value)]:
            return Pointer(value, placement.address_of(*where))
        if is_instance(value, "numpy", "generic"):
            return value.item()
        return value

    return _map_leaves(values, translate), placement


def _float_bits(kind: str, value: float) -> int:
    if kind == "bf16":
        return _float_bits("fp32", value) >> 16
    try:
        return int.from_bytes(struct.pack(_FLOAT_FORMATS[kind], value), "little")
    except OverflowError:
        return _float_bits(kind, value * float("inf"))


def _descriptor_parameters(name: str, kind: str, descriptor: Any, layout: Any) -> Iterator[gpu.Argument]:
    # Triton passes a descriptor as a tensor map, or its base where there is no TMA, and some integers. Its own function
    # knows which.
    unused = [None] * (make_tensordesc_arg.__code__.co_argcount - 2)
    first, *numbers = make_tensordesc_arg(descriptor, layout, *unused)
    element = kind.partition("<")[2].partition("[")[0]
    if isinstance(first, tensor_maps.TensorMap):
        yield gpu.Argument(name, first.bits, _ELEMENTS.get(element, "u8"), tensor_maps.BYTES)
    else:
        yield from parameters(name, "*" + element, first, iter(()))
    for index, number in enumerate(numbers):
        yield gpu.Argument(f"{name}_{index}", int(number) % (1 << 64))


def parameters(name: str, kind: Any, value: Any, layouts: Iterator[Any]) -> Iterator[gpu.Argument]:
    """What a placed value becomes in the PTX. `kind` is its type in Triton's signature, such as "*fp32".

    Each descriptor takes the next of `layouts`, which the compiler has chosen.
    """
    if isinstance(kind, tuple):
        for part, part_kind, item in zip(getattr(value, "_fields", range(len(kind))), kind, value, strict=True):
            yield from parameters(f"{name}_{part}", part_kind, item, layouts)
    elif kind.startswith("tensordesc"):
        yield from _descriptor_parameters(name, kind, value, next(layouts, None))
    elif kind.startswith("*"):
        address = value.data_ptr() if hasattr(value, "data_ptr") else int(value or 0)
        yield gpu.Argument(name, address, _ELEMENTS.get(kind.lstrip("*k"), "u8"))
    elif kind == "bf16" or kind in _FLOAT_FORMATS:
        yield gpu.Argument(name, _float_bits(kind, float(value)))
    elif kind != "constexpr":
        yield gpu.Argument(name, int(value) % (1 << 64))
