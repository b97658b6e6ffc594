"""Keeps the garbage collector from walking again and again over modules and tests, which last until the exit."""

from __future__ import annotations

import gc
from collections.abc import Iterator

import pytest


class PausedCollector:
    def __init__(self) -> None:
        # With gc.disable() there would be no telling whether the suite has called it too.
        self._threshold = gc.get_threshold()[0]
        gc.set_threshold(0)

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> None:
        early_config.add_cleanup(self._prepare_exit)

    def _prepare_exit(self) -> None:
        """Python would collect several times as it shuts down. Once is enough to finalize what tests have dropped."""
        gc.collect()
        gc.freeze()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self) -> Iterator[None]:
        yield
        gc.freeze()
        if gc.get_threshold()[0] == 0:
            gc.set_threshold(self._threshold)
