"""Changes Triton and PyTorch as they are imported. Python calls `install` before the script, as its sitecustomize.

Every Python that the script starts comes here too, so this file must load in an old one.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Callable, Sequence
from types import ModuleType, TracebackType
from typing import Any

from . import settings

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_OLDEST_TRITON = (3, 6)
_NEWEST_TRITON = (3, 9)
_OTHER_GPU_LIBRARIES = ("cupy", "numba.cuda", "pycuda", "warp", "taichi")


class _AfterImport:
    """A finder of modules that only adds a step to the loading of some."""

    def __init__(self, steps: dict[str, Callable[[ModuleType], None]]) -> None:
        self._steps = steps

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in self._steps:
            return None
        others = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, others), None)
        if spec is None or not spec.has_location:
            return spec
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_follow(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name:
                self._steps[name](module)

        loader.exec_module = execute_and_follow
        return spec


def _change_triton(triton: ModuleType) -> None:
    from . import gpu

    # A user's own triton.py, or what is left of an uninstalled one, has no version.
    name = getattr(triton, "__version__", None)
    if name is None:
        return
    version = tuple(int(part) for part in name.split(".")[:2])
    if version < _OLDEST_TRITON:
        gpu.refuse(f"{sys.executable} has Triton {name}, and Warpdial needs 3.6 or later: pip install --upgrade triton")
    if version > _NEWEST_TRITON:
        gpu.note(f"Triton {name} is newer than 3.9, the last that Warpdial was tested with.")

    from . import calls

    calls.install()
    if settings.RUNTIME:
        from . import compiling, cublas, driver, timing

        compiling.install()
        cublas.install()
        driver.install()
        timing.install()


def _change_torch(torch: ModuleType) -> None:
    if not hasattr(torch, "Tensor"):
        return
    from . import torch_cuda, torch_features, torch_tensors

    torch_cuda.install()
    torch_features.install()
    torch_tensors.install()


def _change_extensions(_module: ModuleType) -> None:
    from . import torch_features

    torch_features.refuse_cuda_extensions()


def _note_library(module: ModuleType) -> None:
    from . import gpu

    gpu.note(f"The script imports {module.__name__}, which needs a real GPU. Only Triton's kernels are simulated.")


def _hide_our_frames(error: BaseException | None, seen: set[int]) -> None:
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    entries = []
    entry = error.__traceback__
    while entry is not None:
        code = entry.tb_frame.f_code
        if not code.co_filename.startswith(_PACKAGE + os.sep) and code.co_name != "handle_torch_function":
            entries.append(entry)
        entry = entry.tb_next
    shown = None
    for entry in reversed(entries):
        shown = TracebackType(shown, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    error.__traceback__ = shown
    _hide_our_frames(error.__cause__, seen)
    _hide_our_frames(error.__context__, seen)


def _report_exception(kind: type[BaseException], error: BaseException, _traceback: TracebackType | None) -> None:
    _hide_our_frames(error, set())
    sys.__excepthook__(kind, error, error.__traceback__)
    if isinstance(error, ModuleNotFoundError) and error.name == "triton":
        from . import gpu

        gpu.refuse(f"{sys.executable} has no Triton. Run `pip install triton`, or name another Python with --python")


def _run_hidden_sitecustomize() -> None:
    ours = os.path.dirname(_PACKAGE)
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != ours])
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


def install() -> None:
    steps: dict[str, Callable[[ModuleType], None]] = {"triton": _change_triton}
    if settings.RUNTIME:
        steps.update({"torch": _change_torch, "torch.utils.cpp_extension": _change_extensions})
        steps.update(dict.fromkeys(_OTHER_GPU_LIBRARIES, _note_library))
    sys.meta_path.insert(0, _AfterImport(steps))
    sys.excepthook = _report_exception
    _run_hidden_sitecustomize()
