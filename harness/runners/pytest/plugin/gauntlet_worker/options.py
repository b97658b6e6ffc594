"""Adjusts options that assume that one pytest has the folder to itself."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from .hooks import implementation_of
from .settings import Settings

# Where pytest, pytest-html, pytest-json-report and pytest-reportlog keep the paths of files that they write.
REPORT_OPTIONS = ("xmlpath", "log_file", "htmlpath", "json_report_file", "report_log")

REFUSED_OPTIONS = {
    "collectonly": "--collect-only runs no tests",
    "setupplan": "--setup-plan runs no tests",
    "setuponly": "--setup-only runs no tests",
    "update_snapshots": "with --snapshot-update, processes would overwrite each other's snapshots",
}


def switch_off_xdist(options: argparse.Namespace) -> None:
    if hasattr(options, "numprocesses"):
        vars(options).update(numprocesses=0, dist="no", distload=False, tx=[], looponfail=False)


class XdistFixtures:
    """They replace xdist's, by which suites keep parallel processes apart."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @pytest.fixture(scope="session")
    def worker_id(self) -> str:
        return self._settings.worker_id

    @pytest.fixture(scope="session")
    def testrun_uid(self) -> str:
        return self._settings.run_id


class ParallelOptions:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.dist = "no"  # as the user gave it
        self.refusal = ""

    # A wrapper comes before pytest-cov, which looks at -n here.
    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Iterator[None]:
        os.environ["PYTEST_XDIST_WORKER"] = self._settings.worker_id
        os.environ["PYTEST_XDIST_TESTRUNUID"] = self._settings.run_id
        os.environ.setdefault("PYTEST_XDIST_WORKER_COUNT", str(len(os.sched_getaffinity(0))))
        switch_off_xdist(early_config.known_args_namespace)
        if hasattr(early_config.known_args_namespace, "numprocesses"):
            early_config.pluginmanager.register(XdistFixtures(self._settings), "gauntlet-XdistFixtures")
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Iterator[None]:
        self.dist = getattr(config.option, "dist", "no")
        switch_off_xdist(config.option)
        self._share_seed(config.option)
        self._move_reports(config)
        self._keep_benchmarks(config)
        # As under xdist, the folder above a process's own is common to all, and new for each run.
        given = config.option.basetemp
        common = Path(given).absolute() / self._settings.run_id if given else self._settings.shared / "tmp"
        common.mkdir(mode=0o700, parents=True, exist_ok=True)
        config.option.basetemp = str(common / self._settings.worker_id)
        # To syrupy, the snapshots of the other processes' tests look unused.
        if hasattr(config.option, "warn_unused_snapshots"):
            config.option.warn_unused_snapshots = True
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        given = [why for name, why in REFUSED_OPTIONS.items() if getattr(session.config.option, name, False)]
        self.refusal = f"{given[0]}; remove that option, or `tests: pytest`" if given else ""

    def _share_seed(self, options: argparse.Namespace) -> None:
        if getattr(options, "randomly_seed", None) == "default":
            options.randomly_seed = self._settings.seed
        # Without the prefix, pytest-random-order would take the seed as a request to shuffle.
        if str(getattr(options, "random_order_seed", "")).startswith("default:"):
            options.random_order_seed = f"default:{self._settings.seed}"

    def _move_reports(self, config: pytest.Config) -> None:
        """Each would hold only the tests of the last process to write it."""
        own_folder = Path(os.environ.get("GAUNTLET_CELL_DIR") or self._settings.folder).resolve()
        for name in REPORT_OPTIONS:
            if not hasattr(config.option, name):
                continue
            given = getattr(config.option, name) or (config.getini(name) if name == "log_file" else None)
            if not given or str(given).lower() == "none":
                continue
            path = Path(os.path.expandvars(os.path.expanduser(given)))
            if own_folder not in path.resolve().parents and path.parts[:2] != ("/", "dev"):
                setattr(config.option, name, str(own_folder / path.name))

    def _keep_benchmarks(self, config: pytest.Config) -> None:
        """pytest-benchmark measures nothing in an xdist worker, but here its tests run alone."""
        found: Any = implementation_of(config.hook.pytest_configure, config.pluginmanager.get_plugin("benchmark"))
        if found is None:
            return
        configure = found.function

        def configure_outside_xdist(*arguments: object) -> None:
            with pytest.MonkeyPatch.context() as patch:
                patch.delenv("PYTEST_XDIST_WORKER", raising=False)
                configure(*arguments)

        found.function = configure_outside_xdist
