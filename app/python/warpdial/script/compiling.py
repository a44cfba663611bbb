"""Keeps Triton's compiler to the PTX that Warpdial can trace, and loads what it makes."""

from __future__ import annotations

import functools
import os
import re
from dataclasses import dataclass
from typing import Any

import triton
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import CUDABackend

from . import gpu, settings
from .ptx_lines import with_lines_of

# That of CUDA 12.8, so that every ptxas that Warpdial works with takes it. Triton's own may be newer than those.
_PTX_VERSION = 87
_UNTRACEABLE = re.compile(
    r"^[^/\n\"]*?\b(wgmma|tcgen05|cp\.async\.bulk|cp\.reduce\.async|tensormap|setmaxnreg|mapa|barrier\.cluster)[. ]",
    re.MULTILINE,
)
# Triton derives these options from the architecture, or allows them only from sm_90 on.
_LATER_OPTIONS = {
    "arch",
    "num_ctas",
    "launch_pdl",
    "supported_fp8_dtypes",
    "deprecated_fp8_dot_operand_dtypes",
    "max_num_imprecise_acc_default",
}


@dataclass(eq=False)
class Kernel:
    """One compiled kernel. Triton holds it where it would hold CUDA's handle."""

    name: str
    ptx: str
    path: str
    metadata: Any

    @functools.cached_property
    def module(self) -> int:
        return gpu.load_kernel(with_lines_of(self.ptx, self.path), self.path, f"Triton {triton.__version__}")

    def shape(self, grid: tuple[int, int, int], knobs: dict[str, int]) -> gpu.Shape:
        return gpu.Shape(self.module, self.name, grid, 32 * self.metadata.num_warps, self.metadata.shared, knobs)


_kernels: dict[bytes, Kernel] = {}


def kernel_of(cubin: bytes) -> Kernel:
    return _kernels[cubin]


def _path_of(source: Any) -> str:
    function = getattr(source, "fn", None)
    return os.path.abspath(str(function.fn.__code__.co_filename if function is not None else source.path))


def install() -> None:
    parse_options = CUDABackend.parse_options
    compile_as_asked = triton.compiler.compile

    def parse_with_version(backend: Any, options: dict[str, Any]) -> Any:
        return parse_options(backend, {**options, "ptx_version": options.get("ptx_version") or _PTX_VERSION})

    def compile_traceably(src: Any, target: Any = None, options: Any = None, **more: Any) -> Any:
        compiled = compile_as_asked(src, target, options, **more)
        if "ptx" not in compiled.asm:
            return compiled
        untraceable = _UNTRACEABLE.search(compiled.asm["ptx"])
        if untraceable and compiled.metadata.target.arch == settings.ARCHITECTURE:
            kept = {name: value for name, value in (options or {}).items() if name not in _LATER_OPTIONS}
            try:
                compiled = compile_as_asked(src, GPUTarget("cuda", 80, 32), kept, **more)
            except Exception:
                gpu.lack(f"{untraceable[1]}, without which Triton cannot compile {compiled.name}")
            gpu.note(
                f"{compiled.name} needs {untraceable[1]} on this GPU, which the tracer lacks, so it was compiled for "
                "sm_80. With --device a100, the profile is that of sm_80 too."
            )
        kernel = Kernel(compiled.name, compiled.asm["ptx"], _path_of(compiled.src), compiled.metadata)
        _kernels.setdefault(compiled.kernel, kernel)
        return compiled

    CUDABackend.parse_options = parse_with_version
    triton.compile = triton.compiler.compile = triton.compiler.compiler.compile = compile_traceably
