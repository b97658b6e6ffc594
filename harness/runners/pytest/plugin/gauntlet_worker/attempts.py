"""pytest expects to run a test once. This undoes what an attempt leaves behind that would fail the next."""

from __future__ import annotations

import sys

import pytest


class Attempts:
    def __init__(self) -> None:
        self._doctest_globals: dict[pytest.Item, dict[str, object]] = {}
        self._failed_subtests_key = getattr(sys.modules.get("_pytest.subtests"), "failed_subtests_key", None)

    def prepare(self, item: pytest.Item) -> None:
        item._report_sections.clear()
        doctest = getattr(item, "dtest", None)
        if doctest is not None:
            doctest.globs = dict(self._doctest_globals.setdefault(item, doctest.globs))
        if self._failed_subtests_key is not None:
            item.config.stash.get(self._failed_subtests_key, {}).clear()
