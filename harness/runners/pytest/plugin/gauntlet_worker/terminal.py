"""Leaves out what Gauntlet shows itself: progress and tracebacks. What plugins print stays."""

from __future__ import annotations

from typing import Any

import pytest

from .hooks import do_nothing, replace_hook
from .settings import Settings


class QuietTerminal:
    def __init__(self, settings: Settings) -> None:
        self._is_first = settings.number == 0

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config = session.config
        reporter: Any = config.pluginmanager.get_plugin("terminalreporter")
        if type(reporter).__module__ != "_pytest.terminal":
            return
        if not self._is_first:
            config.option.no_header = True
        reporter.summary_failures = reporter.summary_errors = do_nothing
        # Output that comes as the tests run needs their names beside it.
        if config.option.verbose > 0 or config.getoption("capture", "no") == "no":
            return

        def count(report: pytest.TestReport) -> None:
            category = config.hook.pytest_report_teststatus(report=report, config=config)[0]
            # Set-ups and teardowns that passed have none, and are two thirds of all reports.
            if category or config.option.durations is not None:
                reporter._add_stats(category, [report])

        replace_hook(config.hook.pytest_runtest_logreport, reporter, count)
        replace_hook(config.hook.pytest_runtest_logstart, reporter, do_nothing)
        replace_hook(config.hook.pytest_runtest_logfinish, reporter, do_nothing)
