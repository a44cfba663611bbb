"""Takes over `kernel[grid](...)`: sets its knobs, has Triton compile it, and launches it."""

from __future__ import annotations

import atexit
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from triton.runtime import Heuristics, JITFunction

from . import arguments, clock, compiling, gpu, knobs, launching, memory, settings, variants
from .knobs import Call

_run_in_triton = JITFunction.run
_run_heuristics = Heuristics.run
_heuristics: ContextVar[tuple[knobs.Heuristic, ...]] = ContextVar("heuristics", default=())
# The call that each kernel was compiled for, with only its constants and options.
_origins: dict[compiling.Kernel, Call] = {}


def _compile(call: Call) -> tuple[Any, Call, memory.Placement]:
    """Returns Triton's kernel, and the call with its tensors placed on the GPU."""
    (args, values), placement = arguments.place((call.args, tuple(call.kwargs.values())))
    placed = replace(call, args=args, kwargs=dict(zip(call.kwargs, values, strict=True)))
    compiled = _run_in_triton(call.function, *placed.args, grid=call.grid, warmup=True, **placed.kwargs)
    return compiled, placed, placement


def _finished(compiled: Any) -> Any:
    """Triton may be compiling it on another thread."""
    return compiled.result() if hasattr(compiled, "result") else compiled


def _parameters(compiled: Any, placed: Call) -> list[gpu.Argument]:
    return launching.parameters_of(compiled.src.signature, compiled.metadata, list(placed.bound().values()))


def _shapes(
    call: Call, asked: dict[str, int], kernel: compiling.Kernel, parameters: list[gpu.Argument]
) -> list[gpu.Shape]:
    """The launch's own, and then its variants, if they are wanted."""
    own = call.knobs(kernel.metadata)

    def build(name: str, value: int) -> gpu.Shape | None:
        moved = call.at({**asked, name: value})
        compiled, placed, _ = _compile(moved)
        compiled = _finished(compiled)
        grid = launching.extent_of(moved.evaluate_grid())
        fits = compiled.metadata.shared <= settings.PROFILE["shared_bytes_per_block"] and min(grid) > 0
        if not fits or compiled.metadata.global_scratch_size or _parameters(compiled, placed) != parameters:
            return None
        return compiling.kernel_of(compiled.kernel).shape(grid, {**own, name: value})

    shapes = [kernel.shape(launching.extent_of(call.evaluate_grid()), own)]
    if settings.KEEPS_LAUNCHES and clock.purpose.get() is not clock.Purpose.TUNING:
        shapes += variants.variants_of(kernel, own, build)
    return shapes


def _launch(call: Call, asked: dict[str, int], compiled: Any, placed: Call, placement: memory.Placement) -> None:
    compiled._init_handles()
    if not compiled.metadata.debug and "device_assert(" in call.function.src:
        gpu.note("Triton leaves tl.device_assert out, as on a GPU, unless TRITON_DEBUG=1 or debug=True is set.")
    parameters = _parameters(compiled, placed)
    launching.launch(compiled.function, _shapes(call, asked, compiled.function, parameters), parameters, placement)


class Launcher:
    """Launches a kernel that the script holds from an earlier call, as in `kernel.warmup(...)[grid](...)`."""

    def __init__(self, source: Any, _metadata: Any) -> None:
        self._signature = source.signature

    def __call__(self, x: int, y: int, z: int, _stream: int, kernel: compiling.Kernel, *rest: Any) -> None:
        _metadata, _launch_metadata, _enter_hook, _exit_hook, *given = rest
        grid = launching.extent_of((x, y, z))
        with launching.lock:
            values, placement = arguments.place(tuple(given))
            parameters = launching.parameters_of(self._signature, kernel.metadata, values)
            shapes = [kernel.shape(grid, {})]
            if origin := _origins.get(kernel):
                named = dict(zip(origin.function.arg_names, given, strict=True))
                shapes = _shapes(replace(origin, grid=grid, kwargs=named | origin.kwargs), {}, kernel, parameters)
            launching.launch(kernel, shapes, parameters, placement)


def _remember(call: Call, kernel: compiling.Kernel) -> None:
    if kernel not in _origins:
        constants = {each.name for each in call.function.params if each.is_constexpr}
        kept = {name: value for name, value in call.kwargs.items() if name not in call.function.arg_names}
        kept |= {name: value for name, value in call.bound().items() if name in constants}
        _origins[kernel] = Call(call.function, None, (), kept, ())


def _run(function: Any, *args: Any, grid: Any, warmup: bool, **kwargs: Any) -> Any:
    call = Call(function, grid, args, kwargs, _heuristics.get())
    asked = knobs.asked_of(call)
    if asked:
        call = call.at(asked)
    if not settings.RUNTIME:
        return _run_in_triton(function, *call.args, grid=grid, warmup=warmup, **call.kwargs)
    with launching.lock:
        compiled, placed, placement = _compile(call)
        if hasattr(compiled, "kernel"):
            _remember(call, compiling.kernel_of(compiled.kernel))
        if compiled is not None and not warmup:
            compiled = _finished(compiled)
            _launch(call, asked, compiled, placed, placement)
    return compiled


def _run_with_heuristics(heuristics: Any, *args: Any, **kwargs: Any) -> Any:
    token = _heuristics.set((*_heuristics.get(), *heuristics.values.items()))
    try:
        return _run_heuristics(heuristics, *args, **kwargs)
    finally:
        _heuristics.reset(token)


def install() -> None:
    JITFunction.run = _run
    Heuristics.run = _run_with_heuristics
    atexit.register(knobs.refuse_unknown_names)
