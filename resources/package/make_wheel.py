"""The last step of scripts/package: gathers the programs with their libraries, fonts and licences, and packs the wheel.

make_wheel.py CONDA_PREFIX BIN_FOLDER OUTPUT_FOLDER
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TAG = "py3-none-manylinux_2_28_x86_64"
PLUGINS = (
    "platforms/libqxcb.so",
    "platforms/libqoffscreen.so",
    "platforms/libqwayland-generic.so",
    "platforminputcontexts/libcomposeplatforminputcontextplugin.so",
    "platforminputcontexts/libibusplatforminputcontextplugin.so",
    "wayland-shell-integration/libxdg-shell.so",
    "wayland-decoration-client/libbradient.so",
    "imageformats/libqsvg.so",
    "iconengines/libqsvgicon.so",
)
# Debian's packages, and their files that the window uses.
FONTS = {
    "fonts-inter": ("Inter-Regular.*", "Inter-Medium.*", "Inter-SemiBold.*", "Inter-Bold.*", "Inter-Italic.*"),
    "fonts-jetbrains-mono": ("JetBrainsMono-Regular.*", "JetBrainsMono-Bold.*", "JetBrainsMono-Italic.*"),
    "fonts-dejavu-core": ("DejaVuSans.ttf",),
}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def copy(source: Path, destination: Path) -> Path:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, destination)
    return destination


def libraries_of(binary: Path, prefix: Path) -> dict[str, Path]:
    """All that it loads, but for glibc's own."""
    found = {}
    for name, path in re.findall(r"(\S+) => (\S+)", output_of("ldd", binary)):
        if Path(path).resolve().is_relative_to(prefix):
            found[name] = Path(path).resolve()
        elif not re.match(r"lib(c|m|dl|rt|pthread|resolv|util)\.so", name):
            sys.exit(f"{binary} needs {name}, which is not in {prefix}")
    return found


def add_binaries(prefix: Path, built: Path, native: Path) -> set[Path]:
    """Returns the files that were taken from conda's packages."""
    sources = {native / "bin" / name: built / name for name in ("warpdial", "warpdial-runner")}
    sources |= {native / "plugins" / name: prefix / "lib/qt6/plugins" / name for name in PLUGINS}
    for source in list(sources.values()):
        sources |= {native / "lib" / name: path for name, path in libraries_of(source, prefix).items()}
    for destination, source in sources.items():
        copy(source, destination)
        output_of("x86_64-conda-linux-gnu-strip", "--strip-unneeded", destination)
        # An RPATH comes before LD_LIBRARY_PATH, which may lead to another Qt.
        libraries = os.path.relpath(native / "lib", destination.parent)
        output_of("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{libraries}", destination)
    for name in ("libwarpdial-runtime.so", "libwarpdial-capture.so"):
        library = copy(built / name, native / "lib/warpdial" / name)
        output_of("x86_64-conda-linux-gnu-strip", "--strip-unneeded", library)
        output_of("patchelf", "--remove-rpath", library)
    (native / "bin/qt.conf").write_text("[Paths]\nPrefix = ..\nPlugins = plugins\n")
    return set(sources.values())


def add_fonts(native: Path, licences: Path) -> None:
    copy(ROOT / "resources/package/fonts.conf", native / "fonts/fonts.conf")
    for package, patterns in FONTS.items():
        files = [Path(line) for line in output_of("dpkg-query", "--listfiles", package).splitlines()]
        for pattern in patterns:
            font = next(file for file in files if file.match(pattern) and file.suffix in (".ttf", ".otf"))
            copy(font, native / "fonts" / font.name)
        copy(Path("/usr/share/doc", package, "copyright"), licences / package / "copyright")


def add_licences(prefix: Path, taken: set[Path], licences: Path) -> None:
    """Those of the libraries that are in the wheel, with their versions, and of the sources that were compiled in."""
    copy(ROOT / "LICENSE", licences / "LICENSE")
    copy(Path("/usr/share/doc/libdtl-dev/copyright"), licences / "dtl/copyright")
    for notice in (prefix.parent / "sources").glob("*/debian/copyright"):
        copy(notice, licences / notice.parents[1].name / "copyright")
    for record in (prefix / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text())
        is_compiled_in = package["name"] in ("cereal", "nlohmann_json", "cli11", "xxhash")
        if not is_compiled_in and taken.isdisjoint(prefix / file for file in package["files"]):
            continue
        folder = licences / f"{package['name']}-{package['version']}"
        texts = Path(package["extracted_package_dir"], "info/licenses")
        if texts.exists():
            shutil.copytree(texts, folder)
        folder.mkdir(exist_ok=True)
        (folder / "SPDX").write_text(f"{package['license']}\n")


def requirements(name: str) -> list[str]:
    lines = (ROOT / "resources/wheels" / f"{name}.txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def add_metadata(information: Path, version: str) -> None:
    lines = [
        "Metadata-Version: 2.1",
        "Name: warpdial",
        f"Version: {version}",
        "Summary: Explore how a GPU runs a CUDA kernel",
        "License: GPL-3.0-or-later",
        "Requires-Python: >=3.9",
        *(f"Requires-Dist: {line}" for line in requirements("cuda-13")),
        "Provides-Extra: cuda12",
        *(f'Requires-Dist: {line}; extra == "cuda12"' for line in requirements("cuda-12")),
        "Description-Content-Type: text/markdown",
        "",
        (ROOT / "README.md").read_text(),
    ]
    (information / "METADATA").write_text("\n".join(lines))
    (information / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: warpdial\nRoot-Is-Purelib: false\nTag: {TAG}\n")
    (information / "entry_points.txt").write_text(
        "[console_scripts]\nwarpdial = warpdial.running:main\nwarpdial-runner = warpdial.running:runner_main\n"
    )


def main() -> None:
    prefix, built, destination = (Path(argument).resolve() for argument in sys.argv[1:])
    version = output_of(built / "warpdial", "--version").split()[-1]
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "warpdial")
        information = Path(folder, f"warpdial-{version}.dist-info")
        shutil.copytree(ROOT / "app/python/warpdial", package, ignore=shutil.ignore_patterns("__pycache__", "script"))
        taken = add_binaries(prefix, built, package / "native")
        add_fonts(package / "native", information / "licenses")
        add_licences(prefix, taken, information / "licenses")
        add_metadata(information, version)
        destination.mkdir(exist_ok=True)
        for old in destination.glob("warpdial-*.whl"):
            old.unlink()
        subprocess.run([sys.executable, "-m", "wheel", "pack", "--dest-dir", destination, folder], check=True)


if __name__ == "__main__":
    main()
