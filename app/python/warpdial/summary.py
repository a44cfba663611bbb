"""A command's JSON in a few lines of text or of HTML."""

import html
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Fields = Mapping[str, Any]

MOST_ROWS = 40
MOST_LETTERS = 400
VERDICTS = {
    "errors": "errors were found",
    "incomplete": "not checked to the end",
    "sampled": "no error in the blocks that were checked",
    "clean": "clean",
}
COLOURS = {"error": "#d93a3a", "warning": "#d98a00", "advice": "#3a7bd9"}
# What an access costs in each space. The JSON has its ideal beside it.
COSTS = ("wavefronts", "sectors", "reads")
# The list that each of the other commands gives, and its columns.
LISTS = {
    "writes": ("block", "thread", "line", "value"),
    "counters": ("name", "traced", "measured", "equal"),
    "submissions": ("file", "passed", "message"),
    "parts": ("name", "found", "detail"),
    "devices": ("id", "name", "kind"),
    "links": ("text", "command"),
    "kernels": ("id", "title", "summary"),
}


def extent(sides: Sequence[int]) -> str:
    kept = list(sides)
    while len(kept) > 1 and kept[-1] == 1:
        kept.pop()
    return "\N{MULTIPLICATION SIGN}".join(map(str, kept))


def speed(fields: Fields) -> str:
    timing = fields.get("timing")
    if not timing:
        return ""
    rate = f", {timing['gb_per_s']:,.1f} GB/s" if timing.get("gb_per_s") else ""
    return f"{timing['microseconds']:,.1f} \N{MICRO SIGN}s{rate} ({timing['origin']}, {timing['device']})"


def outcome(fields: Fields) -> str:
    """The speed, with why there is none or what is wrong with it."""
    return ". ".join(filter(None, [speed(fields), fields.get("not_checked"), fields.get("message")]))


def headline(fields: Fields) -> str:
    parts = []
    if launch := fields.get("launch"):
        parts.append(f"{fields['kernel']}, grid {extent(launch['grid'])}, block {extent(launch['block'])}")
    elif "kernel" in fields:
        parts.append(fields["kernel"])
    elif "exit_code" in fields:
        parts.append("The program")
    if "verdict" in fields:
        parts.append(VERDICTS.get(fields["verdict"], str(fields["verdict"])))
    return ": ".join(parts)


def findings_in(fields: Fields) -> list[Fields]:
    return [finding for part in (fields, *fields.get("launches", ())) for finding in part.get("findings", ())]


def describe(finding: Fields) -> str:
    lines = ", ".join(map(str, finding["lines"]))
    place = f", line{'s' if len(finding['lines']) > 1 else ''} {lines}" if lines else ""
    return f"{finding['severity']}{place}: {finding['message']}"


def remarks(fields: Fields) -> list[str]:
    """The speed, the comparisons, and whatever the result rests on or leaves out."""
    guesses = [f"{part['name']} = {part['value']}" for part in fields.get("proposals", ()) if part["guessed"]]
    lines = [outcome(fields), *((fields.get(name) or {}).get("message") for name in ("comparison", "pin"))]
    lines += [fields.get(name) for name in ("not_traced", "incomplete", "caveat", "command")]
    lines += [f"Guessed: {'; '.join(guesses)}" if guesses else "", *fields.get("notes", ())]
    return [str(line) for line in lines if line]


def cost_of(access: Fields) -> list[str]:
    unit = next((name for name in COSTS if name in access), None)
    if unit is None:
        return ["", ""]
    return [f"{access[unit]:,} {unit}", f"{access[f'ideal_{unit}']:,}"]


def setting_of(point: Fields) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point["values"].items())


def shortened(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= MOST_LETTERS else f"{text[:MOST_LETTERS]}\N{HORIZONTAL ELLIPSIS}"


def table_in(fields: Fields) -> tuple[list[str], list[list[object]]]:
    if "exit_code" in fields:
        return ["", "launch", "time"], [[one["index"], headline(one), outcome(one)] for one in fields["launches"]]
    if "points" in fields:
        return ["setting", "time"], [[setting_of(point), outcome(point)] for point in fields["points"]]
    if "values" in fields:
        return ["", "values"], [[name, shortened(values)] for name, values in fields["values"].items()]
    if "accesses" in fields and "counters" not in fields:
        return ["line", "access", "cost", "ideal"], [
            [access["line"], f"{access['space']} {access['op']} of {access['buffer']}", *cost_of(access)]
            for access in fields["accesses"]
        ]
    for name, columns in LISTS.items():
        if name in fields:
            return list(columns), [[shortened(row.get(column)) for column in columns] for row in fields[name]]
    return ["field", "value"], [[name, shortened(value)] for name, value in fields.items() if name != "format"]


def views_for(fields: Fields) -> list[str]:
    spaces = {access["space"] for access in fields.get("accesses", ())}
    return [view for space, view in (("shared", "banks"), ("global", "sectors")) if space in spaces] or ["warps"]


def printed_in(fields: Fields, messages: str) -> str:
    if "exit_code" not in fields:
        return str(fields.get("printf") or "").rstrip()
    # On standard error, the program's own words come before Warpdial's report, which starts with its message.
    errors = messages.rpartition(f"\n{fields['message']}")[0]
    return "\n".join(filter(None, [fields["stdout"].rstrip(), errors.strip()]))


def as_text(fields: Fields, messages: str) -> str:
    _, rows = table_in(fields)
    lines = [headline(fields), *remarks(fields), printed_in(fields, messages), *map(describe, findings_in(fields))]
    lines += ["  ".join(map(str, row)) for row in rows[:MOST_ROWS]]
    return "\n".join(line for line in lines if line)


def html_row(tag: str, cells: Iterable[object]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{html.escape(str(c))}</{tag}>' for c in cells) + "</tr>"


def as_html(fields: Fields, messages: str) -> str:
    lines = [html.escape(line) for line in remarks(fields)]
    if title := headline(fields):
        lines.insert(0, f"<b>{html.escape(title)}</b>")
    parts = [f"<p>{'<br>'.join(lines)}</p>"] if lines else []
    if printed := printed_in(fields, messages):
        parts.append(f"<pre>{html.escape(printed)}</pre>")
    for finding in findings_in(fields):
        style = f"border-left:4px solid {COLOURS[finding['severity']]};padding-left:8px;margin:6px 0;max-width:60em"
        parts.append(f'<div style="{style}">{html.escape(describe(finding))}</div>')
    heads, rows = table_in(fields)
    if rows:
        body = "".join(html_row("td", row) for row in rows[:MOST_ROWS])
        parts.append(
            f'<table style="margin-left:0"><thead>{html_row("th", heads)}</thead><tbody>{body}</tbody></table>'
        )
    if len(rows) > MOST_ROWS:
        parts.append(f"<p>\N{HORIZONTAL ELLIPSIS} and {len(rows) - MOST_ROWS:,} more rows.</p>")
    # Jupyter would read the text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
