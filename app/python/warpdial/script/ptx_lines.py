"""Makes the line information in Triton's PTX lead to the kernel's own file."""

from __future__ import annotations

import os
import re

_LOC = re.compile(r"^[ \t]*\.loc\s+(\d+) .*$", re.MULTILINE)
_INLINE_ASSEMBLY = re.compile(r"// begin inline asm.*?// end inline asm", re.DOTALL)
_CALLER = re.compile(r"@\[ (.+?):(\d+):(\d+)")


def _quoted(path: str) -> str:
    plain = set(range(32, 127)) - set(b'"\\')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'


def with_lines_of(ptx: str, path: str) -> str:
    """`path` is the file that defines the kernel, and so the one that its first `.loc` is in."""
    first = _LOC.search(ptx, ptx.find(".entry"))
    if first is None:
        return ptx
    own = first[1]
    own_name = first[0].partition("// ")[2].rsplit(":", 2)[0]

    def at_call(loc: re.Match[str]) -> str:
        """Triton 3.6 says only in a comment where it inlined the likes of `tl.sum`."""
        if loc[1] != own and "inlined_at" not in loc[0]:
            for name, line, column in _CALLER.findall(loc[0]):
                if name == own_name:
                    return f"\t.loc\t{own} {line} {column}"
        return loc[0]

    # Triton 3.9 counts each line of a load's inline assembly as a further line of the source.
    ptx = _INLINE_ASSEMBLY.sub(lambda assembly: _LOC.sub("", assembly[0]), ptx)
    # Triton's cache does not go by the path, so it may hold that of another copy of the script.
    directive = re.compile(rf"^[ \t]*\.file\s+{own} .*$", re.MULTILINE)
    return directive.sub(lambda _: f"\t.file\t{own} {_quoted(path)}", _LOC.sub(at_call, ptx))
