"""What Gauntlet tells the process through the environment."""

from __future__ import annotations

import contextlib
import fcntl
import os
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

VARIABLE = "GAUNTLET_PYTEST"
ENTRY = "gauntlet_pytest"


class Settings:
    def __init__(self, text: str) -> None:
        folder, self.witness, work_folder = text.split("\n")
        self.folder = Path(folder)  # this process's own
        self.shared = self.folder.parent  # the same for all processes
        self.work_folder = Path(work_folder)  # where the command started
        self.number = int(self.folder.name)
        self.worker_id = f"gw{self.number}"
        self.plugin_folder = self.shared / "plugin"
        written = (self.plugin_folder / f"{ENTRY}.py").stat().st_mtime_ns
        self.seed = zlib.crc32(os.fsencode(f"{self.shared} {written}"))
        self.run_id = f"{self.seed:08x}"
        self._taken = {VARIABLE: text}

    @staticmethod
    def take_from_environment() -> Settings | None:
        """Leaves the environment as the user had it, so that a pytest which a test starts is a plain one."""
        text = os.environ.pop(VARIABLE, None)
        if text is None:
            return None
        settings = Settings(text)
        folder = str(settings.plugin_folder)
        settings._remove("PYTHONPATH", folder, ":")
        settings._remove("PYTEST_PLUGINS", ENTRY, ",")
        settings._remove("PYTEST_ADDOPTS", f"-p{ENTRY}", " ")
        sys.path[:] = [entry for entry in sys.path if entry != folder]
        return settings

    def _remove(self, name: str, entry: str, separator: str) -> None:
        value = os.environ.pop(name, None)
        if value is None:
            return
        self._taken[name] = value
        others = [part for part in value.split(separator) if part != entry]
        if others:
            os.environ[name] = separator.join(others)

    def restore_environment(self) -> None:
        """So that Gauntlet notices if a script goes on to a second pytest."""
        os.environ.update(self._taken)

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Keeps out the other processes."""
        with open(self.shared / "lock", "w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
