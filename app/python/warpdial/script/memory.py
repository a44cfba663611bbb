"""Gives the memory behind each tensor and array a copy on the simulated GPU, of exactly its size."""

from __future__ import annotations

import ctypes
import sys
import weakref
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from . import gpu
from .imported import is_instance


@dataclass
class StorageState:
    """Is attached to a PyTorch storage that the script has put on the GPU."""

    #: It comes from `torch.empty`, and PyTorch has not written to it since. Only kernels may have.
    is_blank: bool = False


def state_of(storage: Any) -> StorageState | None:
    state: StorageState | None = getattr(storage, "_warpdial_state", None)
    return state


def put_on_gpu(storage: Any, *, is_blank: bool = False) -> None:
    if state_of(storage) is None:
        storage._warpdial_state = StorageState(is_blank)


@dataclass
class Span:
    """All the memory of one PyTorch storage, or of one NumPy array that is no view of another."""

    start: int
    end: int
    owner: Any
    writable: bool = True


def storage_span(storage: Any) -> Span:
    return Span(storage.data_ptr(), storage.data_ptr() + storage.nbytes(), storage)


def _array_span(array: Any) -> Span:
    owner = base = array
    while (base := getattr(base, "base", None)) is not None:
        if is_instance(base, "numpy", "ndarray"):
            owner = base
    reaches = [stride * (length - 1) for stride, length in zip(owner.strides, owner.shape, strict=True)]
    start = owner.ctypes.data + sum(reach for reach in reaches if reach < 0)
    size = sum(map(abs, reaches)) + owner.itemsize if owner.size else 0
    return Span(start, start + size, owner, owner.flags.writeable or array.flags.writeable)


def locate(value: Any) -> tuple[int, Span] | None:
    """The host address of a tensor's or an array's first element, and the memory that holds it."""
    if is_instance(value, "torch", "Tensor"):
        with sys.modules["torch"]._C.DisableTorchFunction():
            if value.is_meta:
                raise ValueError("a kernel cannot be given a tensor on the meta device")
            span = storage_span(value.untyped_storage())
            return span.start + value.storage_offset() * value.element_size(), span
    if is_instance(value, "numpy", "ndarray"):
        return value.ctypes.data, _array_span(value)
    return None


@dataclass(eq=False)
class Mirror:
    """The copy of the host's memory from `start` up to `end`."""

    start: int
    end: int
    address: int
    writable: bool
    state: StorageState | None
    #: Of each piece as the GPU has it; 0 where it was never sent.
    hashes: ctypes.Array[ctypes.c_uint64] = field(init=False)
    was_blank: bool = False

    def __post_init__(self) -> None:
        self.hashes = (ctypes.c_uint64 * ((self.end - self.start) // gpu.PIECE_BYTES + 1))()

    def upload(self) -> None:
        is_blank = self.state is not None and self.state.is_blank
        # Zeros that PyTorch has written over zeros change no hash, and must still count as written.
        if self.was_blank and not is_blank:
            ctypes.memset(self.hashes, 0, ctypes.sizeof(self.hashes))
        self.was_blank = is_blank
        gpu.upload(self.address, self.start, self.end - self.start, self.hashes, skips_zeros=is_blank)

    def download(self) -> None:
        differs = gpu.download(self.address, self.start, self.end - self.start, self.hashes, writable=self.writable)
        if differs and not self.writable:
            raise ValueError("the kernel wrote to an array that is read-only")


_mirrors: dict[tuple[int, int], Mirror] = {}
# Those whose memory is gone. A finaliser may run at any moment, and in a forked child, so it only adds to this list.
_dropped: list[Mirror] = []
# The storages whose address the script has asked for. A kernel may find such an address inside another tensor.
_exposed: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def _free_dropped() -> None:
    while _dropped:
        mirror = _dropped.pop()
        if _mirrors.get((mirror.start, mirror.end)) is mirror:
            del _mirrors[mirror.start, mirror.end]
            gpu.free(mirror.address)


def _mirror_of(group: list[Span]) -> Mirror:
    start, end = group[0].start, max(span.end for span in group)
    if (start, end) not in _mirrors:
        _mirrors[start, end] = Mirror(start, end, gpu.allocate(end - start), writable=False, state=None)
        for span in group:
            weakref.finalize(span.owner, _dropped.append, _mirrors[start, end]).atexit = False
    mirror = _mirrors[start, end]
    mirror.writable = any(span.writable for span in group)
    mirror.state = state_of(group[0].owner)
    return mirror


class Placement:
    """Where some spans lie on the GPU. Those that overlap share one mirror, so they alias there too."""

    def __init__(self, spans: Iterable[Span]) -> None:
        _free_dropped()
        self._spans = sorted((span for span in spans if span.end > span.start), key=lambda span: span.start)
        groups: list[list[Span]] = []
        end = 0
        for span in self._spans:
            if span.start >= end:
                groups.append([])
            groups[-1].append(span)
            end = max(end, span.end)
        self.mirrors = [_mirror_of(group) for group in groups]

    def address_of(self, host: int, span: Span) -> int:
        """Null for a span with no bytes, as in PyTorch."""
        for mirror in self.mirrors:
            if mirror.start <= span.start < span.end <= mirror.end:
                return mirror.address + host - mirror.start
        return 0


def expose(tensor: Any) -> int:
    """The tensor's address on the GPU. From now on, every launch can reach it."""
    located = locate(tensor)
    assert located is not None
    host, span = located
    _exposed[id(span.owner)] = span.owner
    return Placement([span]).address_of(host, span)


def exposed_spans() -> list[Span]:
    return [storage_span(storage) for storage in list(_exposed.values())]
