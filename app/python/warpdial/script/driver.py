"""The driver that Triton uses in place of NVIDIA's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import triton
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.driver import CudaDriver

from . import calls, compiling, gpu, settings, tensor_maps


class _Utilities:
    fill_tma_descriptor = fill_tma_descriptor_tiled = staticmethod(tensor_maps.tiled)
    fill_tma_descriptor_im2col = staticmethod(tensor_maps.im2col)

    def get_device_properties(self, _device: int | None = None) -> dict[str, int]:
        profile = settings.PROFILE
        # A profile has only the product of the memory's clock and its bus width, so the width is nominal.
        bus_bits = 1024
        return {
            "max_shared_mem": profile["shared_bytes_per_block"],
            "max_num_regs": profile["registers_per_block"],
            "multiprocessor_count": profile["multiprocessors"],
            "warpSize": 32,
            "sm_clock_rate": round((profile["rates"] or {}).get("megahertz", 0) * 1000),
            "mem_clock_rate": round(profile["peak_gb_per_s"] * 1e6 * 8 / 2 / bus_bits),
            "mem_bus_width": bus_bits,
        }

    def load_binary(self, name: str, cubin: bytes, _shared: int, _device: int) -> tuple[Any, Any, int, int, int]:
        kernel = compiling.kernel_of(cubin)
        facts = gpu.describe_kernel(kernel.module, name)
        return kernel, kernel, facts.registers, facts.local_bytes // 4, facts.most_threads

    def unload_module(self, _module: Any) -> None:
        pass

    def set_printf_fifo_size(self, _size: int) -> None:
        pass


class _Driver(CudaDriver):  # type: ignore[misc]
    def __init__(self) -> None:
        self.utils = _Utilities()
        self.launcher_cls = calls.Launcher

    def get_current_device(self) -> int:
        return 0

    def set_current_device(self, _device: int) -> None:
        pass

    def get_current_stream(self, _device: int | None = None) -> int:
        return 0

    def get_device_capability(self, _device: int | None = None) -> tuple[int, int]:
        return divmod(settings.ARCHITECTURE, 10)

    def get_current_target(self) -> Any:
        return GPUTarget("cuda", settings.ARCHITECTURE, 32)

    def get_benchmarker(self) -> Callable[..., Any]:
        benchmarker: Callable[..., Any] = triton.testing.do_bench
        return benchmarker

    def get_empty_cache_for_benchmark(self) -> None:
        pass

    def clear_cache(self, _cache: None) -> None:
        pass


def install() -> None:
    configuration = triton.runtime.driver
    configuration._default = _Driver()
    configuration.reset_active()
    if triton.knobs.runtime.interpret:
        gpu.note("TRITON_INTERPRET is set, so Triton's interpreter ran the kernels, and Warpdial saw none of them.")
