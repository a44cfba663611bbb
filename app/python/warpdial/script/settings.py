"""What `warpdial exec` tells the script's process. engine/program/script_run.cpp writes it."""

from __future__ import annotations

import json
import os
from typing import Any

_given = json.loads(os.environ["WARPDIAL_SCRIPT"])

#: The path of the stand-in runtime. Empty where a real GPU runs the script.
RUNTIME: str = os.environ.get("WARPDIAL_SCRIPT_RUNTIME", "")
#: The fields of a profile's file.
PROFILE: dict[str, Any] = _given["profile"]
#: The one to compile for: 90 is sm_90.
ARCHITECTURE: int = _given["architecture"]
KNOBS: dict[str, int] = _given["knobs"]
KEEPS_LAUNCHES: bool = _given["keeps_launches"]
