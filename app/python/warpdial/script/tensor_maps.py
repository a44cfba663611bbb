"""Makes the tensor maps behind Triton's descriptors, in place of the functions that its driver has in C.

Triton lists dimensions from the outermost, with strides in elements. CUDA lists them from the innermost, in bytes.
"""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from ctypes import c_int32, c_uint32, c_uint64
from dataclasses import dataclass
from typing import Any

from . import gpu

BYTES = 128
_NO_INTERLEAVE = 0
_PROMOTE_128_BYTES = 2


@dataclass(frozen=True)
class TensorMap:
    bits: int


def _reversed(kind: Any, values: Sequence[int]) -> Any:
    return (kind * len(values))(*reversed(values))


def _tensor(address: int, size: int, kind: int, shape: Sequence[int], strides: Sequence[int]) -> tuple[Any, ...]:
    byte_strides = [0, *(stride * size for stride in strides[:-1])]
    return kind, len(shape), c_uint64(address), _reversed(c_uint64, shape), _reversed(c_uint64, byte_strides)


def _encode(function: str, *arguments: Any) -> TensorMap:
    room = ctypes.create_string_buffer(2 * BYTES)
    start = -ctypes.addressof(room) % BYTES
    if gpu.call_driver(function, ctypes.byref(room, start), *arguments) != 0:
        raise RuntimeError("Triton Error [CUDA]: Failed to create tensor map descriptor")
    return TensorMap(int.from_bytes(room.raw[start : start + BYTES], "little"))


def tiled(
    address: int,
    swizzle: int,
    size: int,
    kind: int,
    box: Sequence[int],
    shape: Sequence[int],
    strides: Sequence[int],
    padding: int,
) -> TensorMap:
    tensor = _tensor(address, size, kind, shape, strides)
    tile = _reversed(c_uint32, box), _reversed(c_uint32, [1] * len(shape))
    return _encode("cuTensorMapEncodeTiled", *tensor, *tile, _NO_INTERLEAVE, swizzle, _PROMOTE_128_BYTES, padding)


def im2col(
    address: int,
    swizzle: int,
    size: int,
    kind: int,
    box: Sequence[int],
    shape: Sequence[int],
    strides: Sequence[int],
    padding: int,
    lower: Sequence[int],
    upper: Sequence[int],
    steps: Sequence[int],
) -> TensorMap:
    tensor = _tensor(address, size, kind, shape, strides)
    pixels, channels = box
    tile = _reversed(c_int32, lower), _reversed(c_int32, upper), channels, pixels, _reversed(c_uint32, steps)
    return _encode("cuTensorMapEncodeIm2col", *tensor, *tile, _NO_INTERLEAVE, swizzle, _PROMOTE_128_BYTES, padding)
