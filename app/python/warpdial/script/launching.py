"""Makes one launch on the simulated GPU: its tensors go there, the kernel runs, and they come back."""

from __future__ import annotations

import contextlib
import math
import operator
import threading
from collections.abc import Iterator, Sequence
from typing import Any

from triton.runtime import _allocation

from . import arguments, clock, gpu, memory
from .compiling import Kernel

# A benchmark's launch is computed too if it takes a GPU no longer than this, which is a second or so on the tracer.
_LONGEST_COMPUTED_MICROSECONDS = 8


_checked_kernels: set[tuple[str, str]] = set()
#: Is held from the placing of a launch's tensors to its end.
lock = threading.RLock()


def extent_of(grid: Sequence[Any]) -> tuple[int, int, int]:
    x, y, z = (operator.index(side) for side in (*grid, 1, 1)[:3])
    if max(abs(x), abs(y), abs(z)) >= 1 << 31:
        raise OverflowError(f"the grid {tuple(grid)} does not fit in 32 bits")
    return x, y, z


def parameters_of(signature: dict[Any, Any], metadata: Any, values: Sequence[Any]) -> list[gpu.Argument]:
    if len(values) != len(signature):
        raise TypeError(f"the kernel takes {len(signature)} arguments, and was given {len(values)}")
    named = zip(signature.items(), values, strict=True)
    layouts = iter(getattr(metadata, "tensordesc_meta", None) or ())
    return [each for (name, kind), value in named for each in arguments.parameters(str(name), kind, value, layouts)]


@contextlib.contextmanager
def _scratch(size: int) -> Iterator[list[gpu.Argument]]:
    """Triton adds two pointers to every kernel's parameters."""
    if size and isinstance(_allocation._allocator.get(), _allocation.NullAllocator):
        gpu.note("A kernel needs scratch memory. On a GPU, the script must first call triton.set_allocator.")
    address = gpu.allocate(size) if size else 0
    try:
        yield [gpu.Argument("global_scratch", address, "u8"), gpu.Argument("profile_scratch", 0, "u8")]
    finally:
        if address:
            gpu.free(address)


def _leave_uncomputed(placement: memory.Placement) -> None:
    gpu.note("Some long launches under do_bench were only estimated: they are not listed, and wrote no output.")
    # A later launch must not be blamed for reading what this one would have written.
    for mirror in placement.mirrors:
        if mirror.state is not None:
            mirror.state.is_blank = False


def launch(
    kernel: Kernel, shapes: Sequence[gpu.Shape], parameters: list[gpu.Argument], placement: memory.Placement
) -> None:
    """The first shape is the launch's own, and the others are its variants."""
    # Triton makes no launch for an empty grid.
    if min(shapes[0].grid) <= 0:
        return
    for mirror in placement.mirrors:
        mirror.upload()

    with _scratch(math.prod(shapes[0].grid) * kernel.metadata.global_scratch_size) as scratch:

        def run(*, only_estimates: bool) -> float:
            return gpu.run_kernel(
                shapes,
                parameters + scratch,
                start_microseconds=clock.now.microseconds,
                cooperative=kernel.metadata.launch_cooperative_grid,
                only_estimates=only_estimates,
            )

        if clock.purpose.get() is clock.Purpose.TUNING:
            clock.now.microseconds += run(only_estimates=True)
            return
        if clock.purpose.get() is clock.Purpose.BENCHMARK and (kernel.path, kernel.name) in _checked_kernels:
            estimate = run(only_estimates=True)
            if estimate > _LONGEST_COMPUTED_MICROSECONDS:
                clock.now.microseconds += estimate
                _leave_uncomputed(placement)
                return
        clock.now.microseconds += run(only_estimates=False)

    _checked_kernels.add((kernel.path, kernel.name))
    for mirror in placement.mirrors:
        mirror.download()
