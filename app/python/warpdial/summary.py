"""A command's JSON in a few lines of text or of HTML."""

import html
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Fields = Mapping[str, Any]

MOST_ROWS = 40
VERDICTS = {
    "errors": "errors were found",
    "incomplete": "not checked to the end",
    "sampled": "no error in the blocks that were checked",
    "clean": "clean",
}
COLOURS = {"error": "#d93a3a", "warning": "#d98a00", "advice": "#3a7bd9"}
# What an access costs in each space. The JSON has its ideal beside it.
COSTS = ("wavefronts", "sectors", "reads")


def extent(sides: Sequence[int]) -> str:
    kept = list(sides)
    while len(kept) > 1 and kept[-1] == 1:
        kept.pop()
    return "\N{MULTIPLICATION SIGN}".join(map(str, kept))


def speed(fields: Fields) -> str:
    timing = fields.get("timing")
    if not timing:
        return str(fields.get("message") or "")
    rate = f"{timing['gb_per_s']:,.1f} GB/s"
    return f"{timing['microseconds']:,.1f} \N{MICRO SIGN}s, {rate} ({timing['origin']}, {timing['device']})"


def headline(fields: Fields) -> str:
    parts = []
    if "launch" in fields:
        launch = fields["launch"]
        parts.append(f"{fields['kernel']}, grid {extent(launch['grid'])}, block {extent(launch['block'])}")
    if "exit_code" in fields:
        parts.append(f"exit status {fields['exit_code']}")
    if "verdict" in fields:
        parts.append(VERDICTS.get(fields["verdict"], fields["verdict"]))
    return ": ".join(parts)


def findings_in(fields: Fields) -> list[Fields]:
    return [finding for part in (fields, *fields.get("launches", ())) for finding in part.get("findings", ())]


def describe(finding: Fields) -> str:
    lines = ", ".join(map(str, finding["lines"]))
    return f"{finding['severity']}, line {lines}: {finding['message']}"


def remarks(fields: Fields) -> list[str]:
    """The speed, and whatever the result rests on that the user did not give."""
    guesses = [f"{part['name']} = {part['value']}" for part in fields.get("proposals", ()) if part["guessed"]]
    lines = [speed(fields), f"Guessed: {'; '.join(guesses)}" if guesses else "", *fields.get("notes", ())]
    return [line for line in lines if line]


def cost_of(access: Fields) -> list[str]:
    unit = next((name for name in COSTS if name in access), None)
    if unit is None:
        return ["", ""]
    return [f"{access[unit]:,} {unit}", f"{access[f'ideal_{unit}']:,}"]


def setting_of(point: Fields) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point["values"].items())


def table_in(fields: Fields) -> tuple[list[str], list[list[object]]]:
    if "launches" in fields and "exit_code" in fields:
        rows: list[list[object]] = [[one["index"], headline(one), speed(one)] for one in fields["launches"]]
        return ["", "launch", "time"], rows
    if "points" in fields:
        return ["setting", "time"], [[setting_of(point), speed(point)] for point in fields["points"]]
    if "values" in fields:
        return ["", "values"], [[name, json.dumps(values)[:400]] for name, values in fields["values"].items()]
    if "writes" in fields:
        names = ["block", "thread", "line", "value"]
        return names, [[write[name] for name in names] for write in fields["writes"]]
    return ["line", "access", "cost", "ideal"], [
        [access["line"], f"{access['space']} {access['op']} of {access['buffer']}", *cost_of(access)]
        for access in fields.get("accesses", ())
    ]


def views_for(fields: Fields) -> list[str]:
    spaces = {access["space"] for access in fields.get("accesses", ())}
    return [view for space, view in (("shared", "banks"), ("global", "sectors")) if space in spaces] or ["warps"]


def printed_in(fields: Fields) -> str:
    return str(fields.get("stdout") or fields.get("printf") or "")


def as_text(fields: Fields) -> str:
    _, rows = table_in(fields)
    lines = [headline(fields), *remarks(fields), printed_in(fields).rstrip(), *map(describe, findings_in(fields))]
    lines += ["  ".join(map(str, row)) for row in rows[:MOST_ROWS]]
    return "\n".join(line for line in lines if line)


def html_row(tag: str, cells: Iterable[object]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{html.escape(str(c))}</{tag}>' for c in cells) + "</tr>"


def as_html(fields: Fields) -> str:
    parts = [f"<p><b>{html.escape(headline(fields))}</b>"]
    parts += [f"<br>{html.escape(line)}" for line in remarks(fields)]
    parts.append("</p>")
    if printed := printed_in(fields):
        parts.append(f"<pre>{html.escape(printed)}</pre>")
    for finding in findings_in(fields):
        style = f"border-left:4px solid {COLOURS[finding['severity']]};padding-left:8px;margin:6px 0;max-width:60em"
        parts.append(f'<div style="{style}">{html.escape(describe(finding))}</div>')
    heads, rows = table_in(fields)
    if rows:
        body = "".join(html_row("td", row) for row in rows[:MOST_ROWS])
        parts.append(f'<table style="margin-left:0"><thead>{html_row("th", heads)}</thead><tbody>{body}</tbody></table>')
    if len(rows) > MOST_ROWS:
        parts.append(f"<p>\N{HORIZONTAL ELLIPSIS} and {len(rows) - MOST_ROWS:,} more rows.</p>")
    # Jupyter would read the text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
