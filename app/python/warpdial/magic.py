"""The `%%warpdial` cell of a notebook."""

import re
import shlex
import sys
from collections.abc import Mapping
from typing import Any

from warpdial.commands import result_of
from warpdial.options import is_array, spell
from warpdial.results import Result, Scratch

COMMANDS = ("trace", "run", "sweep", "inspect", "exec")
TAKES_ARRAYS = ("--arg", "--expect")


def with_variables(words: list[str], variables: Mapping[str, object], scratch: Scratch) -> list[str]:
    """In `--arg in=x`, x may be one of the notebook's arrays."""
    changed = []
    for before, word in zip(["", *words], words):
        name, _, value = word.rpartition("=")
        takes_array = before in TAKES_ARRAYS or word.startswith(TAKES_ARRAYS)
        if takes_array and is_array(variables.get(value)):
            changed.append(f"{name}={spell(variables[value], scratch.path)}")
        else:
            changed.append(word)
    return changed


def run_cell(line: str, cell: str, variables: Mapping[str, object]) -> Result:
    words = shlex.split(line)
    has_main = re.search(r"^\s*int\s+main\s*\(", cell, re.MULTILINE) is not None
    command = "exec" if has_main and not any(word.startswith("--kernel") for word in words) else "run"
    if words and words[0] in COMMANDS:
        command = words.pop(0)
    if "--save" in words[:-1]:
        at = words.index("--save")
        words[at : at + 2] = [f"--save={words[at + 1]}"]
    scratch = Scratch()
    source = scratch.path / "cell.cu"
    # The first line stands for the cell's own, so that line numbers are those that the notebook shows.
    source.write_text(f"\n{cell}", encoding="utf-8")
    return result_of(command, [str(source), "-I", ".", *with_variables(words, variables, scratch)], scratch)


def load_ipython_extension(shell: Any) -> None:
    """For `%load_ext warpdial`. Importing Warpdial in a notebook does the same."""

    def warpdial(line: str, cell: str) -> Result:
        """%%warpdial [trace|run|sweep|inspect|exec] [OPTIONS]: runs the cell's CUDA source."""
        return run_cell(line, cell, shell.user_ns)

    shell.register_magic_function(warpdial, magic_kind="cell")


def register_if_in_notebook() -> None:
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if shell is not None:
        load_ipython_extension(shell)
