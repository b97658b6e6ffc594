"""Lists the tests, and runs the batches that Gauntlet sends."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from typing import Any

import pytest

from .attempts import Attempts
from .capture import CaptureFiles
from .channel import Channel
from .coverage_data import SharedCoverage
from .groups import find_groups
from .options import ParallelOptions
from .results import Details, Places, Result, captured_tail, skip_details
from .settings import Settings

NO_CONTEXT = -1
TESTS_PER_MESSAGE = 256


def load_context_check(witness: str) -> Callable[[], int]:
    if witness:
        try:
            import ctypes

            return ctypes.CDLL(witness).gauntlet_check_contexts
        except (ImportError, OSError, AttributeError):
            pass
    return lambda: NO_CONTEXT


def is_from_shared_fixture(failure: pytest.ExceptionInfo[BaseException]) -> bool:
    if isinstance(failure.value, (pytest.skip.Exception, pytest.xfail.Exception)):
        return False
    errors = [failure.value]
    while errors:
        error = errors.pop()
        errors += getattr(error, "exceptions", ()) if type(error).__name__.endswith("ExceptionGroup") else ()
        for frame, _ in traceback.walk_tb(error.__traceback__):
            owner = frame.f_locals.get("self") if frame.f_code.co_name == "finish" else None
            if getattr(owner, "scope", "function") != "function":
                return True
    return False


class Worker:
    """A test's number is its position in session.items. Files that were skipped as a whole come after those."""

    def __init__(
        self, settings: Settings, options: ParallelOptions, capture: CaptureFiles, coverage: SharedCoverage
    ) -> None:
        self._settings = settings
        self._options = options
        self._capture = capture
        self._coverage = coverage
        self._check_contexts = load_context_check(settings.witness)
        self._is_context_lost = False
        self._items: list[pytest.Item] = []
        self._skipped_files: list[pytest.CollectReport] = []
        self._groups: list[int] = []
        self._attempts = Attempts()
        self._result: Result | None = None
        self._shared_error: BaseException | None = None
        self._failures_of_tests: int | None = None  # known once the last test has run

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> None:
        early_config.add_cleanup(self._finish)

    # Not before: `pytest --version` starts no session, and does not count as a run.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session
        self._places = Places(session.config, self._settings.work_folder)
        self._channel = Channel(self._settings.folder)

    def _finish(self) -> None:
        self._settings.restore_environment()
        if self._failures_of_tests is not None:
            # That is how pytest-cov fails a run.
            has_other_failures = self._session.testsfailed > self._failures_of_tests
            self._channel.send("finished", int(self._session.exitstatus), has_other_failures)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            text = f"{report.longrepr}{captured_tail(report)}"
            details = Details("collection failure", text, True, *self._places.of(report))
            self._channel.send("error", report.nodeid or "pytest", *details.capped())
        elif report.skipped:
            self._skipped_files.append(report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        # pytest gives the error to the last test, but a retry of that test alone would not show it again.
        if call.when == "teardown" and call.excinfo is not None and is_from_shared_fixture(call.excinfo):
            self._shared_error = call.excinfo.value

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self._result is not None:
            self._result.add(report)
            self._capture.keep(report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed and not session.config.option.continue_on_collection_errors:
            raise session.Interrupted("errors during collection")
        if self._options.refusal:
            self._channel.send("error", "pytest", *Details(self._options.refusal))
            return True
        self._list()
        is_last = False
        try:
            while (order := self._channel.next_order())[0] != b"quit":
                # A `give_back` may come after its batch has ended.
                if order[0] == b"run":
                    self._run_batch([int(word) for word in order[1:]])
            is_last = order[1] == b"last"
        except (pytest.exit.Exception, KeyboardInterrupt, session.Failed):
            self._channel.send("stop")
            self._end_run(is_last)
            raise
        self._end_run(is_last)
        return True

    def _end_run(self, is_last: bool) -> None:
        self._tear_down_for(None)
        self._failures_of_tests = self._session.testsfailed
        self._coverage.quit(is_last, self._session.testsfailed > 0)

    def _list(self) -> None:
        self._items = list(self._session.items)
        self._groups = find_groups(self._items, self._options.dist) + [0] * len(self._skipped_files)
        tests = [
            (item.nodeid, group, "benchmark" in getattr(item, "fixturenames", ()))
            for item, group in zip(self._items, self._groups)
        ]
        tests += [(report.nodeid, 0, False) for report in self._skipped_files]
        for at in range(0, len(tests), TESTS_PER_MESSAGE):
            self._channel.send("tests", tests[at : at + TESTS_PER_MESSAGE])
        for report in self._skipped_files:
            self._channel.send("skipped_file", report.nodeid, skip_details(report).capped()[0])
        self._channel.send("listed", self._coverage.is_measured)

    def _run_batch(self, batch: list[int]) -> None:
        items, session = self._items, self._session
        real = [number for number in batch if number < len(items)]
        # None would tear down the session's fixtures, so the list's last test is followed by its first.
        successor = items[(real[-1] + 1) % len(items)] if real and len(items) > 1 else None
        upcoming = iter([*(items[number] for number in real[1:]), successor])
        if real:
            self._tear_down_for(items[real[0]])
            if self._is_context_lost:
                return self._channel.send("batch_ended")
        group_ends = {self._groups[number]: at for at, number in enumerate(batch)}
        held_until = 0
        for at, number in enumerate(batch):
            self._channel.send("started", number)
            if number < len(items):
                self._run_test(number, next(upcoming))
            else:
                details = skip_details(self._skipped_files[number - len(items)])
                details = details._replace(message="collection skipped", is_placeholder=True)
                self._channel.add("ended", number, "skipped", 0, NO_CONTEXT, False, *details.capped())
            if session.shouldfail:
                raise session.Failed(session.shouldfail)
            if session.shouldstop:
                raise session.Interrupted(session.shouldstop)
            if self._groups[number]:
                held_until = max(held_until, group_ends[self._groups[number]])
            # The only order that comes during a batch is `give_back`, and it never splits a group.
            if self._is_context_lost or (at >= held_until and self._channel.has_order()):
                break
        self._channel.send("batch_ended")

    def _run_test(self, number: int, nextitem: pytest.Item | None) -> None:
        item = self._items[number]
        self._attempts.prepare(item)
        result = self._result = Result(self._places)
        try:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=nextitem)
        except (pytest.exit.Exception, KeyboardInterrupt) as stop:
            why = f"pytest.exit: {stop.msg}" if isinstance(stop, pytest.exit.Exception) else "KeyboardInterrupt"
            result.note("error", Details(f"stopped the run with {why}", traceback.format_exc(limit=-4)))
            self._end_test(number, result)
            raise
        self._end_test(number, result)

    def _end_test(self, number: int, result: Result) -> None:
        self._result = None
        self._channel.end_if_forked(int(result.is_failure))
        context = self._check_contexts()
        self._is_context_lost = context > 0
        self._channel.add("ended", number, result.outcome, result.seconds, context, result.was_rerun, *result.details())
        if self._shared_error is not None and result.is_failure:
            self._report_shared_error(self._shared_error)
        self._shared_error = None

    def _tear_down_for(self, nextitem: pytest.Item | None) -> None:
        """Ends the fixtures that were kept for a test which another process has taken."""
        state: Any = self._session._setupstate
        kept = len(state.stack)
        # Under MPS, another process's fault may have come since the last test.
        was_sound = not self._is_context_lost and self._check_contexts() <= 0
        try:
            state.teardown_exact(nextitem)
        except pytest.skip.Exception:
            pass
        except BaseException as error:
            self._report_shared_error(error)
        if was_sound and len(state.stack) < kept and (context := self._check_contexts()) > 0:
            self._is_context_lost = True
            message = f"their teardown left a context unusable, with CUDA error {context}"
            self._channel.send("error", "shared fixtures", *Details(message))

    def _report_shared_error(self, error: BaseException) -> None:
        # With the context lost, it only repeats the error of the test that did that.
        if not self._is_context_lost:
            message = f'failed on teardown with "{type(error).__name__}: {error}"'
            text = "".join(traceback.format_exception(type(error), error, error.__traceback__))
            self._channel.send("error", "shared fixtures", *Details(message, text).capped())
