"""A call of a kernel, its knobs, and the same call at other values of them."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from . import gpu, settings
from .imported import is_instance

#: Triton's options that every kernel has.
OPTIONS = ("num_warps", "num_stages")

Heuristic = tuple[str, Callable[[dict[str, Any]], Any]]

_seen_names: set[str] = set()


def _whole_number(value: Any) -> int | None:
    """A bool counts too, and so do NumPy's integers and `tl.constexpr(8)`."""
    if type(value).__name__ == "constexpr":
        value = value.value
    if is_instance(value, "numpy", "integer"):
        value = int(value)
    return value if type(value) in (int, bool) and abs(value) < 1 << 63 else None


@dataclass(frozen=True)
class Call:
    """`function[grid](*args, **kwargs)`, after the heuristics have added their values."""

    function: Any
    grid: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    heuristics: tuple[Heuristic, ...]

    def bound(self) -> dict[str, Any]:
        """A value for each of the kernel's parameters, in their order. Empty if the call does not fit them."""
        signature: inspect.Signature = self.function.signature
        own = {name: value for name, value in self.kwargs.items() if name in signature.parameters}
        try:
            bound = signature.bind(*self.args, **own)
        except TypeError:
            return {}
        bound.apply_defaults()
        return dict(bound.arguments)

    def constexprs(self) -> dict[str, int]:
        """Those that are knobs."""
        bound = self.bound()
        numbers = {each.name: _whole_number(bound.get(each.name)) for each in self.function.params if each.is_constexpr}
        return {name: number for name, number in numbers.items() if number is not None}

    def knobs(self, metadata: Any) -> dict[str, int]:
        options = {name: self.kwargs.get(name) or getattr(metadata, name) for name in OPTIONS}
        # A flag that a heuristic sets would change with the other knobs, so it cannot be shown as one of them.
        derived = {name for name, _ in self.heuristics}
        free = {
            name: value
            for name, value in self.constexprs().items()
            if not (name in derived and isinstance(value, bool))
        }
        return options | free

    def evaluate_grid(self) -> Any:
        return self.grid(self.bound()) if callable(self.grid) else self.grid

    def _with(self, name: str, value: Any) -> Call:
        positional = self.function.arg_names[: len(self.args)]
        if name not in positional or name in self.kwargs:
            return replace(self, kwargs={**self.kwargs, name: value})
        index = positional.index(name)
        return replace(self, args=(*self.args[:index], value, *self.args[index + 1 :]))

    def at(self, knobs: dict[str, int]) -> Call:
        """The call with those knobs, and with what the heuristics make of them."""
        call = self
        constexprs = self.constexprs()
        for name, value in knobs.items():
            call = call._with(name, bool(value) if isinstance(constexprs.get(name), bool) else value)
        for name, rule in self.heuristics:
            if name not in knobs:
                named = dict(zip(self.function.arg_names, call.args, strict=False))
                call = call._with(name, rule({**named, **call.kwargs, "grid": self.grid, "warmup": False}))
        return call


def asked_of(call: Call) -> dict[str, int]:
    """The values from `--set` that this kernel has a knob for."""
    if not settings.KNOBS:
        return {}
    constexprs = call.constexprs()
    _seen_names.update(OPTIONS, constexprs)
    asked = {name: value for name, value in settings.KNOBS.items() if name in OPTIONS or name in constexprs}
    changed = [name for name, value in asked.items() if name not in OPTIONS and value != constexprs[name]]
    if changed and call.grid is not None and not callable(call.grid):
        gpu.note(
            f"The grid of {call.function.__name__} is not a function, so it did not follow {' and '.join(changed)}."
        )
    return asked


def refuse_unknown_names() -> None:
    """Only at the script's end is it known which kernels it has. One that failed may not have reached them all."""
    unknown = sorted(settings.KNOBS.keys() - _seen_names)
    if unknown and _seen_names and not hasattr(sys, "last_value"):
        gpu.refuse(
            f"No kernel that the script launched has a knob named {' or '.join(unknown)}. "
            f"Its knobs are {', '.join(sorted(_seen_names))}"
        )
