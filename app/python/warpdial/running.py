"""Finds Warpdial's own programs, and starts them."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

NATIVE = Path(__file__).parent / "native"
KERNEL_AT_FAULT = 1


class WarpdialError(Exception):
    """A request that cannot be served, such as a kernel that does not compile."""

    def _render_traceback_(self) -> list[str]:
        """A notebook shows this in place of Python's stack, which says nothing about the kernel."""
        return f"WarpdialError: {self}".splitlines()


def find_program(name: str) -> str:
    """The wheel's own, or else the one on the PATH."""
    own = NATIVE / "bin" / name
    found = str(own) if own.exists() else shutil.which(name)
    if found is None:
        raise WarpdialError(f"the program {name} is neither in {own.parent} nor on the PATH")
    return found


def environment() -> dict[str, str]:
    variables = dict(os.environ)
    if NATIVE.exists():
        # The plugins of another Qt, such as OpenCV's, do not fit the wheel's.
        for name in ("QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH"):
            variables.pop(name, None)
        variables["FONTCONFIG_FILE"] = str(NATIVE / "fonts" / "fonts.conf")
        variables.setdefault("XKB_CONFIG_ROOT", "/usr/share/X11/xkb")
        variables.setdefault("XLOCALEDIR", "/usr/share/X11/locale")
    return variables


def error_of(done: subprocess.CompletedProcess[str]) -> WarpdialError:
    """The cause is the last message. Those before it are remarks, such as that there is no GPU."""
    said = f"\n{done.stderr}".rpartition("\nwarpdial: ")[2].strip()
    said = re.sub(r'[^\s"]*/warpdial-\w+/(?=cell\.cu)', "", said)
    return WarpdialError(said or f"warpdial ended with status {done.returncode}")


def call(arguments: Sequence[str]) -> subprocess.CompletedProcess[str]:
    """A kernel that is at fault is a result, and no error."""
    done = subprocess.run(
        [find_program("warpdial"), *arguments],
        env=environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode not in (0, KERNEL_AT_FAULT):
        raise error_of(done)
    return done


def become(name: str) -> NoReturn:
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = NATIVE / "bin" / name
    if not program.exists():
        sys.exit(f"{name}: {program} is missing. Install Warpdial's wheel again")
    os.execve(program, [name, *sys.argv[1:]], environment())


def main() -> NoReturn:
    become("warpdial")


def runner_main() -> NoReturn:
    become("warpdial-runner")
