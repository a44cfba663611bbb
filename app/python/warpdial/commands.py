"""The commands, as functions. A target is a catalogue kernel's id, a file, or the text of a kernel."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from warpdial.options import words_for
from warpdial.results import Picture, Result, Scratch
from warpdial.running import call

DRAWN_COMMANDS = ("trace", "run")


def word_for_target(target: str | os.PathLike[str], scratch: Scratch) -> str:
    text = os.fspath(target)
    if "__global__" not in text and "\n" not in text:
        return f"./{text}" if text.startswith("-") else text
    file = scratch.path / "cell.cu"
    file.write_text(text, encoding="utf-8")
    return str(file)


def result_of(command: str, words: Sequence[str], scratch: Scratch, after: Sequence[str] = ()) -> Result:
    """`words` are the target and the options. The run is saved, so that the pictures and arrays are its own."""
    saved = next((word.removeprefix("--save=") for word in words if word.startswith("--save=")), None)
    if command in DRAWN_COMMANDS and saved is None:
        saved = str(scratch.path / "run.warpdial")
        words = [*words, f"--save={saved}"]
    done = call([command, "--json", *words, *after])
    experiment = os.path.abspath(saved) if saved and command in DRAWN_COMMANDS else None
    return Result(command, done, scratch, experiment)


def ask(
    command: str, target: str | os.PathLike[str], options: Mapping[str, object], after: Sequence[str] = ()
) -> Result:
    scratch = Scratch()
    words = [word_for_target(target, scratch), *words_for(command, options, scratch.path)]
    return result_of(command, words, scratch, after)


def trace(target: str | os.PathLike[str], /, **options: object) -> Result:
    """Analyses a launch on the CPU."""
    return ask("trace", target, options)


def run(target: str | os.PathLike[str], /, **options: object) -> Result:
    """Analyses a launch, and times it: on a GPU, or else by a recording or an estimate."""
    return ask("run", target, options)


def sweep(target: str | os.PathLike[str], /, **options: object) -> Result:
    """Times every combination of `over`, such as `over={"padding": [0, 1, 2]}`."""
    return ask("sweep", target, options)


def inspect(target: str | os.PathLike[str], /, **options: object) -> Result:
    """Each thread's values, with `at` and `print`; or the writes to an element, with `who`."""
    return ask("inspect", target, options)


def execute(target: str | os.PathLike[str], /, *arguments: str, **options: object) -> Result:
    """Runs a whole program with those arguments, as `warpdial exec` does."""
    return ask("exec", target, options, ["--", *arguments] if arguments else [])


def command(name: str, /, *words: str | os.PathLike[str], **options: object) -> Result:
    """Runs any other command, as in `command("grade", "vector-add", "answer.cu")`."""
    scratch = Scratch()
    return result_of(name, [*map(os.fsdecode, words), *words_for(name, options, scratch.path)], scratch)


def plot(target: str | os.PathLike[str], /, view: str, **options: object) -> Picture:
    """Draws one view of a launch."""
    scratch = Scratch()
    return Picture([word_for_target(target, scratch), *words_for("plot", options, scratch.path)], view, scratch)
