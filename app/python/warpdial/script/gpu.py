"""The simulated GPU, through the entry points of engine/program/runtime/python_calls.cpp."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Sequence
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int64, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any, NoReturn

from . import settings

#: Memory is compared and copied in pieces of this size.
PIECE_BYTES = 1 << 20

# CUDA's words for each status that a launch can have.
_ERRORS = {
    1: "invalid argument",
    9: "invalid argument",
    700: "an illegal memory access was encountered",
    701: "too many resources requested for launch",
    710: "device-side assert triggered",
    716: "misaligned address",
    720: "too many blocks in cooperative launch",
    912: "a kernel launch error has occurred due to cluster misconfiguration",
}
_FAULTS = (700, 710, 716, 719)
_LIBRARY_PACKAGES = {"warpdial", "triton", "torch", "importlib", "contextlib"}


class _Shape(ctypes.Structure):
    _fields_ = (
        ("module", c_uint32),
        ("kernel", c_char_p),
        ("grid", c_uint32 * 3),
        ("threads", c_uint32),
        ("cluster_blocks", c_uint32),
        ("shared_bytes", c_uint64),
        ("knob_values", POINTER(c_int64)),
    )


class _Argument(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("element", c_char_p), ("bytes", c_char_p), ("byte_count", c_uint64))


class _Launch(ctypes.Structure):
    _fields_ = (
        ("site", c_uint32),
        ("start_microseconds", c_double),
        ("shapes", POINTER(_Shape)),
        ("shape_count", c_uint64),
        ("knob_names", POINTER(c_char_p)),
        ("knob_count", c_uint64),
        ("arguments", POINTER(_Argument)),
        ("argument_count", c_uint64),
        ("cooperative", c_bool),
        ("only_estimates", c_bool),
    )


class Facts(ctypes.Structure):
    """What ptxas says of a loaded kernel."""

    _fields_ = (("registers", c_uint32), ("local_bytes", c_uint32), ("most_threads", c_uint32))


@dataclass(frozen=True)
class Argument:
    name: str
    bits: int
    element: str = ""  #: For a pointer or a tensor map, as in "f32".
    size: int = 8  #: In bytes. The parameter may be narrower.


@dataclass(frozen=True)
class Shape:
    """One way to launch a kernel, and the knobs that give it."""

    module: int
    kernel: str
    grid: tuple[int, int, int]
    threads: int
    cluster_blocks: int
    shared_bytes: int
    knobs: dict[str, int]


@dataclass
class _Connection:
    library: ctypes.CDLL
    process: int
    #: As on a GPU, no launch runs after a kernel's fault.
    fault: int = 0


@functools.cache
def _connection() -> _Connection:
    library = ctypes.CDLL(settings.RUNTIME)
    signatures: dict[str, tuple[Any, ...]] = {
        "AddSite": (c_uint32, c_char_p, c_char_p, c_uint32),
        "SetLine": (None, c_char_p, c_uint32),
        "Note": (None, c_char_p),
        "Lack": (None, c_uint32, c_char_p),
        "Refuse": (None, c_char_p),
        "Allocate": (c_uint64, c_uint32, c_uint64),
        "Free": (None, c_uint64),
        "Upload": (None, c_uint64, c_void_p, c_uint64, POINTER(c_uint64), c_bool),
        "Download": (c_bool, c_uint64, c_void_p, c_uint64, POINTER(c_uint64), c_bool),
        "LoadKernel": (c_uint32, c_char_p, c_char_p, c_char_p),
        "DescribeKernel": (Facts, c_uint32, c_char_p),
        "RunKernel": (c_uint32, POINTER(_Launch), POINTER(c_double)),
    }
    for name, (result, *parameters) in signatures.items():
        function = getattr(library, f"warpdial{name}")
        function.restype, function.argtypes = result, parameters
    return _Connection(library, os.getpid())


def _library() -> ctypes.CDLL:
    if _connection().process != os.getpid():
        raise RuntimeError("CUDA cannot be used in a forked process. Start it with the 'spawn' method")
    return _connection().library


def _text(text: str) -> bytes:
    return text.encode(errors="replace")


def _flush_output() -> None:
    """What the script has printed comes before a kernel's output, and is not lost if the script is ended."""
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()


@functools.cache
def _site(function: str, file: str, line: int) -> int:
    return int(_library().warpdialAddSite(_text(function), os.fsencode(file), line))


def _calling_line() -> tuple[str, int]:
    """The innermost line of the user's own code."""
    frame = sys._getframe()
    while frame.f_back and str(frame.f_globals.get("__name__")).partition(".")[0] in _LIBRARY_PACKAGES:
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno or 0


def _calling_site(function: str) -> int:
    return _site(function, *_calling_line())


def call_driver(function: str, *arguments: Any) -> int:
    """Calls a function of CUDA's driver API, and returns its status. A failure is a finding at the script's line."""
    file, line = _calling_line()
    _library().warpdialSetLine(os.fsencode(file), line)
    return int(getattr(_library(), function)(*arguments))


@functools.cache
def note(text: str) -> None:
    """Adds a sentence to the report."""
    if settings.RUNTIME:
        _library().warpdialNote(_text(text))
    else:
        print(f"warpdial: {text}", file=sys.stderr)


def lack(what: str) -> NoReturn:
    """Ends the run, as the script needs something that Warpdial does not have."""
    _flush_output()
    _library().warpdialLack(_calling_site(what), _text(what))
    os._exit(2)


def refuse(reason: str) -> NoReturn:
    """Ends the run, as it cannot be made in the way that it was asked for."""
    if not settings.RUNTIME:
        note(reason)
    _flush_output()
    if settings.RUNTIME:
        _library().warpdialRefuse(_text(reason))
    os._exit(2)


def allocate(size: int) -> int:
    address = int(_library().warpdialAllocate(_calling_site("a tensor"), size))
    if address == 0:
        raise MemoryError(f"the simulated GPU has no room for a tensor of {size:,} bytes")
    return address


def free(address: int) -> None:
    _library().warpdialFree(address)


def upload(address: int, host: int, size: int, hashes: ctypes.Array[c_uint64], *, skips_zeros: bool) -> None:
    """Copies each piece whose hash has changed. With `skips_zeros`, new pieces of zeros are left unwritten."""
    _library().warpdialUpload(address, host, size, hashes, skips_zeros)


def download(address: int, host: int, size: int, hashes: ctypes.Array[c_uint64], *, writable: bool) -> bool:
    """Copies the pieces that differ, if the host's memory is writable, and returns whether any did."""
    return bool(_library().warpdialDownload(address, host, size, hashes, writable))


def load_kernel(ptx: str, path: str, compiler: str) -> int:
    """Returns the module's number."""
    _flush_output()
    return int(_library().warpdialLoadKernel(os.fsencode(ptx), os.fsencode(path), _text(compiler)))


def describe_kernel(module: int, kernel: str) -> Facts:
    facts: Facts = _library().warpdialDescribeKernel(module, _text(kernel))
    return facts


def _array(kind: Any, values: Sequence[Any]) -> Any:
    return (kind * len(values))(*values)


def run_kernel(
    shapes: Sequence[Shape],
    arguments: Sequence[Argument],
    *,
    start_microseconds: float,
    cooperative: bool,
    only_estimates: bool,
) -> float:
    """Launches the first shape; the others are its variants. Returns the estimate, in microseconds."""
    names = list(shapes[0].knobs)
    raw_shapes = [
        _Shape(
            module=shape.module,
            kernel=_text(shape.kernel),
            grid=shape.grid,
            threads=shape.threads,
            cluster_blocks=shape.cluster_blocks,
            shared_bytes=shape.shared_bytes,
            knob_values=_array(c_int64, [shape.knobs[name] for name in names]),
        )
        for shape in shapes
    ]
    raw_arguments = [
        _Argument(_text(each.name), _text(each.element), each.bits.to_bytes(each.size, "little"), each.size)
        for each in arguments
    ]
    launch = _Launch(
        site=_calling_site(shapes[0].kernel),
        start_microseconds=start_microseconds,
        shapes=_array(_Shape, raw_shapes),
        shape_count=len(shapes),
        knob_names=_array(c_char_p, [_text(name) for name in names]),
        knob_count=len(names),
        arguments=_array(_Argument, raw_arguments),
        argument_count=len(arguments),
        cooperative=cooperative,
        only_estimates=only_estimates,
    )
    microseconds = c_double()
    _flush_output()
    status = _connection().fault or _library().warpdialRunKernel(launch, microseconds)
    if status in _FAULTS:
        _connection().fault = status
    if status != 0:
        raise RuntimeError(f"Triton Error [CUDA]: {_ERRORS.get(status, 'unspecified launch failure')}")
    return microseconds.value
