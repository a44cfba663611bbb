"""Explore how a GPU runs a CUDA kernel.

Each function runs the command of its name, and takes that command's options as keywords:

    result = warpdial.trace("transpose", padding=1, block=(32, 8))
    result["verdict"]
    result.plot("banks")
"""

from warpdial.commands import command, execute, inspect, plot, run, sweep, trace
from warpdial.magic import load_ipython_extension, register_if_in_notebook
from warpdial.results import Picture, Result
from warpdial.running import WarpdialError

__all__ = [
    "Picture",
    "Result",
    "WarpdialError",
    "command",
    "execute",
    "inspect",
    "load_ipython_extension",
    "plot",
    "run",
    "sweep",
    "trace",
]

register_if_in_notebook()
