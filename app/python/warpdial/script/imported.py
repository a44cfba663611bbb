"""NumPy and PyTorch are optional, and slow to import, so only the script imports them."""

from __future__ import annotations

import sys


def is_instance(value: object, module: str, kind: str) -> bool:
    """As `isinstance(value, numpy.ndarray)`. No value is of a module that was never imported."""
    return isinstance(value, getattr(sys.modules.get(module), kind, ()))
