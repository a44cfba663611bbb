"""`torch.cuda` and `torch.accelerator`, for one simulated GPU that does each piece of work as it is given."""

from __future__ import annotations

import contextlib
import sys
from types import SimpleNamespace
from typing import Any, NoReturn

import torch

from . import clock, gpu, settings
from .torch_tensors import DEVICE


class Event:
    def __init__(self, enable_timing: bool = False, *_args: Any, **_kwargs: Any) -> None:
        self._enable_timing = enable_timing
        self._moment: clock.Moment | None = None

    def record(self, stream: Any = None) -> None:
        self._moment = clock.read()

    def elapsed_time(self, end_event: Event) -> float:
        if not (self._enable_timing and end_event._enable_timing):
            raise ValueError("Both events must be created with argument 'enable_timing=True'.")
        if self._moment is None or end_event._moment is None:
            raise ValueError("Both events must be recorded before calculating elapsed time.")
        gpu.note("The time between two events is Warpdial's estimate of the Triton launches between them.")
        return clock.milliseconds_between(self._moment, end_event._moment)

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        pass

    def wait(self, stream: Any = None) -> None:
        pass


class Stream(contextlib.nullcontext[Any]):
    device = DEVICE
    device_index = cuda_stream = stream_id = priority = 0

    def __init__(self, *_args: Any, **_kwargs: Any) -> None:
        super().__init__(self)

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record()
        return event

    def query(self) -> bool:
        return True

    def is_capturing(self) -> bool:
        return False

    def synchronize(self) -> None:
        pass

    def wait_event(self, event: Event) -> None:
        pass

    def wait_stream(self, stream: Stream) -> None:
        pass


class _NoChange(contextlib.nullcontext[None]):
    """For `with torch.cuda.device(0)` and the like."""

    def __init__(self, *_args: Any, **_kwargs: Any) -> None:
        super().__init__()


def _properties() -> SimpleNamespace:
    profile = settings.PROFILE
    major, minor = divmod(settings.ARCHITECTURE, 10)
    return SimpleNamespace(
        name=profile["name"],
        major=major,
        minor=minor,
        total_memory=profile["memory_bytes"],
        multi_processor_count=profile["multiprocessors"],
        max_threads_per_block=profile["max_threads_per_block"],
        max_threads_per_multi_processor=profile["max_threads_per_sm"],
        regs_per_multiprocessor=profile["registers_per_sm"],
        shared_memory_per_block=profile["static_shared_bytes_per_block"],
        shared_memory_per_block_optin=profile["shared_bytes_per_block"],
        shared_memory_per_multiprocessor=profile["shared_bytes_per_sm"],
        L2_cache_size=profile["l2_bytes"],
        warp_size=32,
        is_integrated=0,
        is_multi_gpu_board=0,
        gcnArchName=profile["name"],
    )


def _answer(value: Any) -> Any:
    return lambda *_args, **_kwargs: value


def _uncounted(value: Any) -> Any:
    def answer(*_args: Any, **_kwargs: Any) -> Any:
        gpu.note("PyTorch's counts of the GPU's memory are not simulated, so they show none in use.")
        return value

    return answer


def _lack_caller(*_args: Any, **_kwargs: Any) -> NoReturn:
    """Whatever is not replaced here would start CUDA. It is named by the function of PyTorch that the script called."""
    what = "a part of torch.cuda"
    frame = sys._getframe(1)
    while frame.f_back and (module := frame.f_globals.get("__name__", "")).startswith(("torch.", "warpdial.")):
        if module.startswith("torch."):
            what = f"{module}.{frame.f_code.co_name}"
        frame = frame.f_back
    gpu.lack(what)


def _lack_graphs(*_args: Any, **_kwargs: Any) -> NoReturn:
    gpu.lack("PyTorch's CUDA graphs")


def _seed(seed: int) -> None:
    torch.default_generator.manual_seed(int(seed))


def _shared_functions() -> dict[str, Any]:
    """Those that `torch.cuda` and `torch.accelerator` both have."""
    nothing = ("synchronize", "empty_cache", "set_stream", "reset_peak_memory_stats", "reset_accumulated_memory_stats")
    counts = ("memory_allocated", "max_memory_allocated", "memory_reserved", "max_memory_reserved")
    return {
        "is_available": _answer(True),
        "device_count": _answer(1),
        "current_stream": _answer(Stream()),
        **dict.fromkeys(nothing, _answer(None)),
        **dict.fromkeys(counts, _uncounted(0)),
    }


def _replace(module: Any, functions: dict[str, Any], **more: Any) -> None:
    """Each name gets a function of its own, as torch._dynamo tells PyTorch's functions apart by their identity."""
    for name, function in (functions | more).items():
        setattr(module, name, _named(function, name))


def _named(function: Any, name: str) -> Any:
    if isinstance(function, type):
        return type(name, (function,), {})

    def call(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **kwargs)

    call.__name__ = call.__qualname__ = name
    return call


def install() -> None:
    properties = _properties()
    shared = _shared_functions()
    nothing = ("init", "set_device", "ipc_collect", "reset_max_memory_allocated", "set_per_process_memory_fraction")
    _replace(
        torch.cuda,
        shared,
        **dict.fromkeys(nothing, _answer(None)),
        **dict.fromkeys(("device", "device_of", "_DeviceGuard", "stream", "StreamContext"), _NoChange),
        current_device=_answer(0),
        get_device_name=_answer(properties.name),
        get_device_capability=_answer((properties.major, properties.minor)),
        get_device_properties=_answer(properties),
        get_arch_list=_answer([f"sm_{settings.ARCHITECTURE}"]),
        is_bf16_supported=_answer(properties.major >= 8),
        is_tf32_supported=_answer(properties.major >= 8),
        is_current_stream_capturing=_answer(False),
        mem_get_info=_uncounted((settings.PROFILE["free_bytes"], properties.total_memory)),
        default_stream=shared["current_stream"],
        ExternalStream=Stream,
        # The CPU's generator draws the GPU's random numbers too.
        manual_seed=_seed,
        manual_seed_all=_seed,
        initial_seed=torch.initial_seed,
        get_rng_state=lambda *_args, **_kwargs: torch.get_rng_state(),
        get_rng_state_all=lambda: [torch.get_rng_state()],
        set_rng_state=lambda state, *_args, **_kwargs: torch.set_rng_state(state),
        set_rng_state_all=lambda states: torch.set_rng_state(states[0]),
        _lazy_init=_lack_caller,
    )
    torch.cuda.Event, torch.cuda.Stream = Event, Stream
    torch.cuda.default_generators = (torch.default_generator,)
    torch.cuda.CUDAGraph.__new__ = staticmethod(_lack_graphs)
    _replace(torch.cuda.nvtx, dict.fromkeys(("range_push", "range_pop", "mark"), _answer(0)))
    _replace(torch.cuda.profiler, dict.fromkeys(("start", "stop"), _answer(None)))
    _replace(
        torch.accelerator,
        shared,
        current_accelerator=_answer(torch.device("cuda")),
        current_device_index=_answer(0),
        set_device_index=_answer(None),
        device_index=_NoChange,
    )
