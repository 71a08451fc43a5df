"""Compiles the extension, and puts it in the wheel."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SUFFIX = {"darwin": "dylib", "win32": "dll"}.get(sys.platform, "so")


class BuildHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("make"):
            sys.exit("vecsim is built from source: install GNU make, and gcc or clang")
        editable = version == "editable"
        make = ["make", "-s", f"-j{os.cpu_count() or 1}", "python-path" if editable else "all"]
        if status := subprocess.call(make, cwd=self.root):
            sys.exit(status)
        for place in () if editable else (f"vecsim.{SUFFIX}", f"vec0/vec0.{SUFFIX}"):
            built = Path(self.root, Path(place).name)
            build_data["force_include"][str(built)] = f"sqlite_vecsim/{place}"

        # The library does not use Python's C API, so one wheel serves every version.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
