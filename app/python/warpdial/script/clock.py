"""The simulated GPU's time, which only Triton's launches advance."""

from __future__ import annotations

import enum
import math
from contextvars import ContextVar
from dataclasses import dataclass, replace

from . import gpu


@dataclass
class Moment:
    microseconds: float = 0
    torch_operations: int = 0


class Purpose(enum.Enum):
    RESULT = enum.auto()
    BENCHMARK = enum.auto()
    TUNING = enum.auto()


now = Moment()
#: Work that is done only to be timed need not all be computed.
purpose = ContextVar("purpose", default=Purpose.RESULT)


def read() -> Moment:
    return replace(now)


def milliseconds_between(start: Moment, end: Moment) -> float:
    """Not a number where PyTorch did all the work, since Warpdial has no estimate of that."""
    microseconds = end.microseconds - start.microseconds
    if microseconds == 0 and end.torch_operations != start.torch_operations:
        gpu.note("PyTorch's own operations run on the CPU and are not estimated, so a time of only those is nan.")
        return math.nan
    return microseconds / 1000
