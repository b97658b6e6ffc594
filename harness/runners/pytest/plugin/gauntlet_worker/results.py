"""A test's reports as one result, the same that pytest's JUnit file gives."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple

import pytest

MESSAGE_LIMIT = 2000
TEXT_LIMIT = 24000
OUTPUT_LIMIT = 8000

# A skip never hides a failure.
GRAVITY = {"not-run": 0, "passed": 1, "skipped": 2, "error": 3, "failed": 4}


class Details(NamedTuple):
    """The last fields of the messages `ended` and `error`."""

    message: str = ""
    text: str = ""
    is_placeholder: bool = False
    file: str = ""
    line: int = 0

    def capped(self) -> Details:
        half = TEXT_LIMIT // 2
        text = self.text if len(self.text) <= TEXT_LIMIT else f"{self.text[:half]}\n[...]\n{self.text[-half:]}"
        return self._replace(message=self.message[:MESSAGE_LIMIT], text=text)


def captured_tail(report: pytest.TestReport | pytest.CollectReport) -> str:
    # Each has its share, so that a long log does not push out the standard error.
    sections = report.sections[-8:]
    share = OUTPUT_LIMIT // max(len(sections), 1)
    return "".join(f"\n--- {title} ---\n{text[-share:]}" for title, text in sections)


def skip_details(report: pytest.TestReport | pytest.CollectReport) -> Details:
    if hasattr(report, "wasxfail"):
        return Details(without_prefix(str(report.wasxfail), "reason: "), is_placeholder=True)
    if not isinstance(report.longrepr, tuple):
        return Details(str(report.longrepr))
    file, line, reason = report.longrepr
    reason = without_prefix(str(reason), "Skipped: ")
    return Details(reason, f"{file}:{line}: {reason}")


def without_prefix(text: str, prefix: str) -> str:
    return text[len(prefix) :] if text.startswith(prefix) else text


class Places:
    """Finds the line of the user's code that a failure points to."""

    def __init__(self, config: pytest.Config, work_folder: Path) -> None:
        self._start = config.invocation_params.dir
        self._root = config.rootpath
        self._work = work_folder

    def of(self, report: pytest.TestReport | pytest.CollectReport) -> tuple[str, int]:
        own_file = os.path.normpath(self._root / report.fspath)
        longrepr: Any = report.longrepr
        entries = getattr(getattr(longrepr, "reprtraceback", None), "reprentries", ())
        places = [getattr(entry, "reprfileloc", None) for entry in entries]
        places += [place for place, _ in getattr(longrepr, "reprlocation_lines", ())][:1]  # of a doctest
        for place in [getattr(longrepr, "reprcrash", None), *reversed(places)]:
            if place is None or not isinstance(place.lineno, int):
                continue
            file = os.path.normpath(self._start / str(place.path))
            is_ours = self._root in Path(file).parents and "-packages/" not in file and "<" not in file
            if is_ours or file == own_file:
                return self._shown(file), max(place.lineno, 0)
        file, line, _ = getattr(report, "location", None) or (own_file, None, "")
        return self._shown(os.path.normpath(self._root / file)), line + 1 if isinstance(line, int) else 0

    def _shown(self, file: str) -> str:
        return without_prefix(file, f"{self._work}/")


class Result:
    """Of the running test."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self.seconds = 0.0
        self.was_rerun = False
        self._begin_attempt()

    def _begin_attempt(self) -> None:
        self.outcome = "not-run"
        self._details: Details | None = None
        self._output = ""

    @property
    def is_failure(self) -> bool:
        return self.outcome in ("failed", "error")

    def add(self, report: pytest.TestReport) -> None:
        outcome: str = report.outcome
        # pytest 9 and pytest-subtests differ in a capital letter.
        is_subtest = type(report).__name__ in ("SubtestReport", "SubTestReport")
        if not is_subtest and 0 < report.duration < 1e9:
            self.seconds += report.duration
        if outcome == "passed":
            if report.when == "call" and not is_subtest and self.outcome == "not-run":
                self.outcome = "passed"
        elif outcome == "skipped":
            self.note("skipped", skip_details(report))
        elif outcome == "rerun":
            self.was_rerun = True
            self._begin_attempt()
        elif report.when == "call" and hasattr(report, "wasxfail"):
            self.note("skipped", Details("xfail-marked test passes unexpectedly"))
        else:
            self._add_failure(report, is_subtest)
        if self._details is not None and self.is_failure and report.sections:
            self._output = captured_tail(report)

    def _add_failure(self, report: pytest.TestReport, is_subtest: bool) -> None:
        text = str(report.longrepr)
        message = str(getattr(getattr(report.longrepr, "reprcrash", None), "message", text))
        if is_subtest:
            text = f"{report.head_line}\n{text}{captured_tail(report)}"
        if report.when != "call":
            phase = "teardown" if report.when == "teardown" else "setup"
            message = f'failed on {phase} with "{message}"'
        self.note(
            "failed" if report.when == "call" else "error", Details(message, text, False, *self._places.of(report))
        )

    def note(self, outcome: str, details: Details) -> None:
        """The first failure gives the message and the place, and later ones add their text."""
        if self._details is not None and self.is_failure:
            if outcome != "skipped":
                self._details = self._details._replace(text=f"{self._details.text}\n{details.text}").capped()
        elif self._details is None or outcome != "skipped":
            self._details = details.capped()
        self.outcome = max(self.outcome, outcome, key=GRAVITY.__getitem__)

    def details(self) -> tuple[object, ...]:
        """Nothing for a pass."""
        if self._details is not None:
            return self._details._replace(text=self._details.text + self._output)
        return Details("pytest did not call the test") if self.outcome == "not-run" else ()
