"""Keeps Triton's compiler to a version of PTX that every ptxas takes, and loads what it makes."""

from __future__ import annotations

import functools
import os
from dataclasses import dataclass
from typing import Any

import triton
from triton.backends.nvidia.compiler import CUDABackend

from . import gpu
from .ptx_lines import with_lines_of

# That of CUDA 12.8, so that every ptxas that Warpdial works with takes it. Triton's own may be newer than those.
_PTX_VERSION = 87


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
        """Each of Triton's programs is a cluster of `num_ctas` blocks."""
        metadata = self.metadata
        blocks = grid[0] * metadata.num_ctas, grid[1], grid[2]
        threads = 32 * metadata.num_warps
        return gpu.Shape(self.module, self.name, blocks, threads, metadata.num_ctas, metadata.shared, knobs)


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

    def compile_and_keep(src: Any, target: Any = None, options: Any = None, **more: Any) -> Any:
        compiled = compile_as_asked(src, target, options, **more)
        if "ptx" not in compiled.asm:
            return compiled
        kernel = Kernel(compiled.name, compiled.asm["ptx"], _path_of(compiled.src), compiled.metadata)
        _kernels.setdefault(compiled.kernel, kernel)
        return compiled

    CUDABackend.parse_options = parse_with_version
    triton.compile = triton.compiler.compile = triton.compiler.compiler.compile = compile_and_keep
