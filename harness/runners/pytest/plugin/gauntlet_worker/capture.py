"""Puts captured output where Gauntlet finds it if the process dies. pytest's own files have no names."""

from __future__ import annotations

import faulthandler
import os
import signal
from typing import Any

import pytest

from .channel import private_file
from .results import captured_tail
from .settings import Settings


class CaptureFiles:
    def __init__(self, settings: Settings) -> None:
        self._folder = settings.folder
        with open(self._folder / "earlier", "wb") as file:
            self._earlier = private_file(file.fileno(), "w")
        self._has_earlier = False
        # Gauntlet ends a test that hangs with SIGTERM, and this shows where it was.
        faulthandler.register(signal.SIGTERM, private_file(2, "w").fileno(), chain=True)
        os.register_at_fork(after_in_child=lambda: faulthandler.unregister(signal.SIGTERM))

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> None:
        manager: Any = early_config.pluginmanager.get_plugin("capturemanager")
        if manager is None or early_config.known_args_namespace.capture != "fd":
            return
        manager.suspend_global_capture()
        for name in "out", "err":
            unnamed = getattr(manager._global_capturing, name).tmpfile
            with open(self._folder / name, "w+b") as file:
                os.dup2(file.fileno(), unnamed.fileno(), inheritable=False)
            unnamed.seek(0)
        manager.resume_global_capture()

    def keep(self, report: pytest.TestReport) -> None:
        """pytest empties its files after each phase of a test. A report has the output of all phases so far."""
        if report.sections or self._has_earlier:
            self._earlier.seek(0)
            self._earlier.truncate()
            self._has_earlier = bool(report.sections) and report.when != "teardown"
            if self._has_earlier:
                self._earlier.write(captured_tail(report).encode("utf-8", "replace"))
