"""Compiles the extension, and puts it in the wheel."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIBRARY = {"darwin": "vecsim.dylib", "win32": "vecsim.dll"}.get(sys.platform, "vecsim.so")


class BuildHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if not shutil.which("make"):
            sys.exit("vecsim is built from source: install GNU make, and gcc or clang")
        if status := subprocess.call(["make", "-s", f"-j{os.cpu_count() or 1}"], cwd=root):
            sys.exit(status)

        if version == "editable":
            link = root / "bindings/python/sqlite_vecsim" / LIBRARY
            link.unlink(missing_ok=True)
            link.symlink_to(root / LIBRARY)
        else:
            build_data["force_include"][str(root / LIBRARY)] = f"sqlite_vecsim/{LIBRARY}"

        # The library does not use Python's C API, so one wheel serves every version.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
