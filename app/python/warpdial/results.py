"""What a command gives: its JSON as a mapping, with its pictures and its arrays."""

from __future__ import annotations

import base64
import functools
import html
import json
import os
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

from warpdial import summary
from warpdial.options import words_for
from warpdial.running import WarpdialError, call, error_of

FIRST_PICTURE_SIZE = (640, 420)


class Scratch:
    """A folder that lasts as long as the results that need it."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="warpdial-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


class Picture:
    """One view. A notebook shows it."""

    def __init__(self, words: Sequence[str], view: str, scratch: Scratch) -> None:
        self._words = ["plot", *words, f"--view={view}"]
        self._scratch = scratch
        self.view = view
        with tempfile.NamedTemporaryFile(dir=scratch.path, suffix=".png") as file:
            self.save(file.name)
            self.png = Path(file.name).read_bytes()

    def save(self, path: str | os.PathLike[str]) -> None:
        """As .png, .svg or .pdf, or its numbers as .csv."""
        call([*self._words, f"--output={os.fspath(path)}"])

    def __repr__(self) -> str:
        return f"<the {self.view} view, {len(self.png):,} bytes of PNG>"

    def _repr_png_(self) -> bytes:
        return self.png

    def _repr_html_(self) -> str:
        data = base64.b64encode(self.png).decode()
        # A PNG has its width in bytes 16 to 19, and by default two pixels for each of the page's.
        width = int.from_bytes(self.png[16:20], "big") // 2
        return (
            f'<img src="data:image/png;base64,{data}" alt="The {html.escape(self.view)} view" '
            f'style="width:{width}px;max-width:100%;margin:4px 8px 4px 0">'
        )


class Result(dict[str, Any]):
    """A command's JSON, with its exit `status`, which is 1 where the kernel is at fault, and its `messages`."""

    def __init__(self, command: str, done: CompletedProcess[str], scratch: Scratch, experiment: str | None) -> None:
        if not done.stdout:
            raise error_of(done)
        super().__init__(json.loads(done.stdout))
        self.command = command
        self.status = done.returncode
        self.messages = done.stderr
        self._scratch = scratch
        self._experiment = experiment

    def __repr__(self) -> str:
        return summary.as_text(self, self.messages)

    def _repr_html_(self) -> str:
        return summary.as_html(self, self.messages) + self._first_pictures

    def plot(self, view: str, **options: object) -> Picture:
        """A view of this run, with the options of `warpdial plot`."""
        return Picture([self._saved(), *words_for("plot", options, self._scratch.path)], view, self._scratch)

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a .warpdial file, which the window opens."""
        shutil.copyfile(self._saved(), path)

    @functools.cached_property
    def arrays(self) -> dict[str, Any]:
        """Each buffer as a flat NumPy array, as the whole grid leaves it. The first use runs the whole grid."""
        import numpy  # Only those who ask for arrays need it.

        with tempfile.TemporaryDirectory(dir=self._scratch.path) as folder:
            call([self.command, self._saved(), "--json", "--no-fixes", f"--dump={folder}"])
            return {file.stem: numpy.load(file) for file in sorted(Path(folder).glob("*.npy"))}

    def _saved(self) -> str:
        if self._experiment is None:
            raise WarpdialError(f"only a result of trace or run has pictures and arrays, and this is of {self.command}")
        return self._experiment

    @functools.cached_property
    def _first_pictures(self) -> str:
        if self._experiment is None:
            return ""
        try:
            return "".join(self.plot(view, size=FIRST_PICTURE_SIZE)._repr_html_() for view in summary.views_for(self))
        except WarpdialError as error:
            return f"<p>No picture: {html.escape(str(error))}</p>"
