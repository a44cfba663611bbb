"""Compiles a launch at other values of its knobs, so that a kept launch has sliders with no Python at hand."""

from __future__ import annotations

import contextlib
import io
import itertools
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from . import gpu
from .compiling import Kernel

# Of time on a core, so that a busy machine gives the same variants.
_SECONDS_FOR_A_KERNEL = 4
_SECONDS_FOR_ALL = 20
_LAUNCHES_OF_A_KERNEL = 16

#: Gives the launch's shape with one knob moved. It may fail in any way, or give None for a launch that cannot be made.
Build = Callable[[str, int], "gpu.Shape | None"]


@dataclass
class _Found:
    moves: list[tuple[str, int]] = field(default_factory=list)
    launches: int = 0


_found: dict[Kernel, _Found] = {}
_spent_seconds: list[float] = []


def _seconds() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def _neighbours(name: str, value: int) -> list[int]:
    """The nearest first."""
    if isinstance(value, bool):
        return [int(not value)]
    if name == "num_stages":
        return sorted((stages for stages in range(1, 6) if stages != value), key=lambda stages: abs(stages - value))
    if value == 0:
        return [1]
    factors = (2, 4, 8, 16, 32) if name == "num_warps" else (2, 4, 8)
    values = []
    for factor in factors:
        if value % factor == 0:
            values.append(value // factor)
        if abs(value * factor) <= (32 if name == "num_warps" else 1 << 30):
            values.append(value * factor)
    return values


def _moves(knobs: dict[str, int]) -> Iterator[tuple[str, int]]:
    """Each knob's nearest value comes before any knob's second."""
    lists = [[(name, value) for value in _neighbours(name, knobs[name])] for name in knobs]
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*lists)))


def _try(build: Build, move: tuple[str, int]) -> gpu.Shape | None:
    # A value that the script never used may fail an assertion, or print as it compiles. Neither is the script's doing.
    with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
        return build(*move)
    return None


def _search(kernel: Kernel, knobs: dict[str, int], build: Build) -> _Found:
    found = _Found()
    start = _seconds()
    allowed = min(_SECONDS_FOR_A_KERNEL, _SECONDS_FOR_ALL - sum(_spent_seconds))
    for move in _moves(knobs):
        if _seconds() - start >= allowed:
            gpu.note(f"There was time to compile {kernel.name} at only {len(found.moves)} other values of its knobs.")
            break
        if _try(build, move) is not None:
            found.moves.append(move)
    _spent_seconds.append(_seconds() - start)
    return found


def variants_of(kernel: Kernel, knobs: dict[str, int], build: Build) -> list[gpu.Shape]:
    """Later launches of a kernel take the values that were compiled for its first."""
    if kernel not in _found:
        _found[kernel] = _search(kernel, knobs, build)
    found = _found[kernel]
    found.launches += 1
    if found.launches > _LAUNCHES_OF_A_KERNEL:
        return []
    return list(filter(None, (_try(build, move) for move in found.moves)))
