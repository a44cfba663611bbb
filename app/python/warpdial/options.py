"""Turns keywords into the options of a command."""

from __future__ import annotations

import functools
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from warpdial.running import call

OTHER_NAMES = {"args": "arg", "arguments": "arg", "knobs": "set", "defines": "D", "includes": "I"}
# Each value of these is an option of its own. The values of any other are joined by commas.
REPEATED = {"arg", "set", "over", "pin", "dump", "expect", "kernels", "nvcc-option", "D", "I"}


@functools.cache
def options_of(command: str) -> frozenset[str]:
    # A line of the help starts as "  -o,--output" or as "  -o,     --output". A description is indented further.
    heads = re.findall(r"^ {1,12}(-[\w-]+(?:, *-[\w-]+)*)", call([command, "--help"]).stdout, re.MULTILINE)
    return frozenset(name.lstrip(" -") for head in heads for name in head.split(","))


def is_array(value: object) -> bool:
    return hasattr(value, "__array__") and getattr(value, "ndim", 0) > 0


def save_array(array: object, folder: Path) -> str:
    import numpy  # Only those who pass arrays need it.

    with tempfile.NamedTemporaryFile(dir=folder, suffix=".npy", delete=False) as file:
        numpy.save(file, numpy.ascontiguousarray(array), allow_pickle=False)
    return file.name


def spell(value: object, folder: Path) -> str:
    if is_array(value):
        return save_array(value, folder)
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, (list, tuple, range)):
        return ",".join(spell(part, folder) for part in value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return str(value)


def values_of(name: str, value: object, folder: Path) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{key}={spell(part, folder)}" for key, part in value.items()]
    if name in REPEATED and isinstance(value, (list, tuple)):
        return [spell(part, folder) for part in value]
    return [spell(value, folder)]


def words_for(command: str, keywords: Mapping[str, object], folder: Path) -> list[str]:
    """A keyword that is no option is a knob or, with an array, an argument. Arrays are saved in `folder`."""
    words = []
    for keyword, value in keywords.items():
        name = OTHER_NAMES.get(keyword, keyword).replace("_", "-")
        if value is None:
            continue
        if name not in options_of(command):
            words += ["--arg" if is_array(value) else "--set", f"{keyword}={spell(value, folder)}"]
            continue
        flag = f"-{name}" if len(name) == 1 else f"--{name}"
        if isinstance(value, bool):
            words += [flag] * value
            continue
        for text in values_of(name, value, folder):
            words += [flag, text] if len(name) == 1 else [f"{flag}={text}"]
    return words
