"""When and where a result was measured."""

import platform
import re
import sys
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ownwords.runtime.threads import thread_count


def _processor() -> str:
    with suppress(OSError):
        if named := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return named[1]
    return platform.processor() or platform.machine()


def describe_machine() -> dict[str, Any]:
    used = [name for name in ("torch", "transformers") if sys.modules.get(name)]
    libraries = {name: version(name) for name in ("ownwords", "numpy", "scipy", "numba", *used)}
    system = f"{platform.system()} {platform.machine()}"
    return {
        "date": datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        "versions": {**libraries, "Python": platform.python_version()},
        "hardware": {"processor": _processor(), "cores": thread_count(None), "system": system},
    }
