"""Makes pytest's cache safe for several processes.

All read what it held when the first one started, so that --lf lists the same tests in each.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import pytest

from .hooks import implementation_of
from .settings import Settings

LAST_FAILED = "cache/lastfailed"
NODE_IDS = "cache/nodeids"
STEPWISE = "cache/stepwise"


class SharedCache:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._is_first = False
        self._at_start: dict[str, Any] = {}

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Iterator[None]:
        # That hook makes the cache and reads from it at once.
        found = implementation_of(config.hook.pytest_configure, config.pluginmanager.get_plugin("cacheprovider"))
        if found is not None:
            configure = found.function

            def configure_with_shared_cache(*arguments: object) -> None:
                cache = self._open(config)
                with pytest.MonkeyPatch.context() as patch:
                    patch.setattr(pytest.Cache, "for_config", lambda *_, **__: cache)
                    configure(*arguments)

            found.function = configure_with_shared_cache
        yield

    def _open(self, config: pytest.Config) -> pytest.Cache:
        copy = self._settings.shared / "cache.json"
        with self._settings.lock():
            self._is_first = not copy.exists()
            config.option.cacheclear = config.option.cacheclear and self._is_first
            cache: Any = pytest.Cache.for_config(config, _ispytest=True)
            if self._is_first:
                keys = [LAST_FAILED, NODE_IDS] if config.option.newfirst else [LAST_FAILED]
                copy.write_text(json.dumps({key: cache.get(key, {}) for key in keys}))
            self._at_start = json.loads(copy.read_text())
        self._read, self._write = cache.get, cache.set
        cache.get, cache.set = self._get, self._set
        return cache  # type: ignore[no-any-return]

    def _get(self, key: str, default: object) -> object:
        if key in self._at_start:
            return self._at_start[key].copy()
        # --stepwise would skip the tests before the one that failed, which may never have run.
        if key == STEPWISE or (key == NODE_IDS and not self._is_first):
            return default
        return self._read(key, default)

    def _set(self, key: str, value: Any) -> None:  # noqa: ANN401
        if key == LAST_FAILED:
            before = self._at_start[key]
            with self._settings.lock():
                failed = {test: True for test in self._read(key, {}) if test in value or test not in before}
                self._write(key, {**failed, **{test: True for test in value if test not in before}})
        elif key != STEPWISE and (key != NODE_IDS or self._is_first):
            self._write(key, value)
