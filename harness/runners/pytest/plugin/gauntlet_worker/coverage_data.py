"""Adds up the coverage of all processes, under pytest-cov or `coverage run`."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from .settings import Settings


def replace_file(source: Path, target: Path) -> None:
    """A reader never sees a part of it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"gauntlet-{os.getpid()}{target.name}")
    shutil.copyfile(source, partial)
    partial.replace(target)


class SharedCoverage:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._own_file = settings.folder / "coverage"
        self._users_file = Path()
        self._plugin: Any = None  # of pytest-cov
        self._outer: Any = None  # the Coverage object of `coverage run`
        self._is_last = False

    @property
    def is_measured(self) -> bool:
        return self._plugin is not None or self._outer is not None

    # A wrapper comes before pytest-cov, which erases the data file here and starts to measure.
    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Iterator[None]:
        options = early_config.known_args_namespace
        if getattr(options, "cov_source", None) and not options.no_cov:
            coverage: Any = __import__("coverage")
            self._users_file = Path(coverage.Coverage(config_file=options.cov_config).config.data_file).absolute()
            os.environ["COVERAGE_FILE"] = str(self._own_file)
            yield
            self._plugin = early_config.pluginmanager.get_plugin("_cov")
        else:
            self._redirect_coverage_run()
            yield

    def _redirect_coverage_run(self) -> None:
        coverage: Any = sys.modules.get("coverage")
        running = coverage.Coverage.current() if hasattr(coverage, "Coverage") else None
        data = getattr(running, "_data", None)
        # With --parallel-mode or --append, coverage itself keeps what other processes have written.
        if data is not None and data.data_filename() == data.base_filename() and not data._have_used:
            self._outer = running
            self._users_file = Path(data.data_filename())
            data._filename = str(self._own_file)

    def quit(self, is_last: bool, has_failures: bool) -> None:
        """Comes before pytest-cov combines the files beside its own, and reports."""
        self._is_last = is_last
        if self._plugin is None:
            return
        options = self._plugin.options
        failed = self._settings.shared / "failed"
        if has_failures:
            failed.touch()
        if not is_last or (options.no_cov_on_fail and failed.exists()):
            self._plugin._should_report = lambda: False
        if is_last:
            parts = [part for part in self._settings.shared.glob("*/coverage") if part.parent != self._settings.folder]
            if options.cov_append and self._users_file.exists():
                parts.append(self._users_file)
            for at, part in enumerate(parts):
                shutil.copyfile(part, f"{self._own_file}.part{at}")

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        if self._plugin is not None and self._is_last and self._own_file.exists():
            replace_file(self._own_file, self._users_file)
        if self._outer is not None:
            self._add_to_total()

    def _add_to_total(self) -> None:
        """Every process leaves a data file, since the script may go on to `coverage report`."""
        self._outer.stop()
        data = self._outer.get_data()
        total = self._settings.shared / "coverage"
        with self._settings.lock():
            if total.exists():
                others = type(data)(str(total))
                others.read()
                data.update(others)
            if self._own_file.exists():
                replace_file(self._own_file, total)
                replace_file(self._own_file, self._users_file)
