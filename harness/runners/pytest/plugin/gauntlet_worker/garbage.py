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

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self) -> Iterator[None]:
        yield
        gc.freeze()
        if gc.get_threshold()[0] == 0:
            gc.set_threshold(self._threshold)
