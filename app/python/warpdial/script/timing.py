"""Gives `do_bench` and `@autotune` Warpdial's estimates, where Triton would time hundreds of launches."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import triton
from triton.compiler.errors import CompileTimeAssertionFailure
from triton.runtime import Autotuner
from triton.runtime.errors import OutOfResources, PTXASError

from . import clock, gpu, settings
from .imported import is_instance

# Triton takes about a second to compile each.
_MOST_COMPARED_CONFIGS = 4

_run_autotuner = Autotuner.run
_prune_configs = Autotuner.prune_configs


def _estimate(function: Callable[[], Any], purpose: clock.Purpose) -> float:
    start = clock.read()
    token = clock.purpose.set(purpose)
    try:
        function()
    finally:
        clock.purpose.reset(token)
    end = clock.read()
    if purpose is clock.Purpose.TUNING:
        clock.now = start
    return clock.milliseconds_between(start, end)


def _do_bench(
    fn: Callable[[], Any],
    warmup: float = 25,
    rep: float = 100,
    grad_to_none: Sequence[Any] | None = None,
    quantiles: Sequence[float] | None = None,
    return_mode: str = "mean",
) -> Any:
    gpu.note("triton.testing.do_bench called its function once, and gave Warpdial's estimate of the Triton launches.")
    for tensor in grad_to_none or ():
        tensor.grad = None
    # With no launch to estimate, the host did all the work.
    milliseconds = _estimate(fn, clock.Purpose.BENCHMARK) or math.nan
    return triton.testing._summarize_statistics([milliseconds], quantiles, return_mode)


def _do_bench_graph(fn: Callable[[], Any], rep: float = 20, *args: Any, **kwargs: Any) -> Any:
    return _do_bench(fn, 0, rep, *args, **kwargs)


def _configs_at_knobs(tuner: Any, kwargs: dict[str, Any]) -> list[Any]:
    """Prefers the configs that agree with `--set`, since their other values were chosen to go with it."""
    configs: list[Any] = list(_prune_configs(tuner, kwargs))
    for name, value in settings.KNOBS.items():
        configs = [config for config in configs if config.all_kwargs().get(name) == value] or configs
    tuner.warpdial_compared = 0
    return configs


def _estimate_config(tuner: Any, *args: Any, config: Any, **meta: Any) -> list[float]:
    name = tuner.base_fn.__name__
    if tuner.warpdial_compared == _MOST_COMPARED_CONFIGS:
        gpu.note(f"Only the first {_MOST_COMPARED_CONFIGS} configs of {name} that fit the GPU were compared.")
        return [math.inf] * 3
    gpu.note("@triton.autotune chose by Warpdial's estimates. Its trials are not listed, and wrote no output.")
    current = dict(**meta, **config.all_kwargs())

    def try_config() -> None:
        if config.pre_hook:
            config.pre_hook({**tuner.nargs, **current})
        tuner.fn.run(*args, **current)

    try:
        milliseconds = _estimate(try_config, clock.Purpose.TUNING)
    except (OutOfResources, CompileTimeAssertionFailure, PTXASError):
        return [math.inf] * 3
    tuner.warpdial_compared += 1
    return [milliseconds] * 3


def _zeroable(value: Any) -> Any:
    """Triton clears the arguments in `reset_to_zero` with a method that only PyTorch has."""
    if not is_instance(value, "numpy", "ndarray"):
        return value
    return value.view(type("ndarray", (type(value),), {"zero_": lambda array: array.fill(0)}))


def _run(tuner: Any, *args: Any, **kwargs: Any) -> Any:
    zeroed = set(tuner.reset_to_zero)
    indices = {index for index, name in enumerate(tuner.arg_names) if name in zeroed}
    # An estimate must not be stored where a later run on a real GPU would take it for a measurement.
    tuner.cache_results = False
    return _run_autotuner(
        tuner,
        *(_zeroable(value) if index in indices else value for index, value in enumerate(args)),
        **{name: _zeroable(value) if name in zeroed else value for name, value in kwargs.items()},
    )


def install() -> None:
    triton.testing.do_bench = triton.testing.do_bench_proton = _do_bench
    triton.testing.do_bench_cudagraph = triton.testing.do_bench_cudagraph_proton = _do_bench_graph
    Autotuner.run = _run
    Autotuner.prune_configs = _configs_at_knobs
    Autotuner._bench = _estimate_config
