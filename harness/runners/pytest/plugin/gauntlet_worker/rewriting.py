"""Shares out the rewriting of asserts, which is most of the time that collection takes in a fresh checkout.

All processes come to a file at about the same time. One rewrites it, and the others, instead of waiting, rewrite
files that come later. Files that pytest has in its own cache never get here.
"""

from __future__ import annotations

import contextlib
import fcntl
import marshal
import os
import sys
import warnings
from collections.abc import Iterator
from fnmatch import fnmatch
from importlib.util import source_hash
from pathlib import Path
from types import CodeType
from typing import Any, BinaryIO

import pytest

from .settings import Settings


def try_lock(file: BinaryIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def likely_test_files(session: pytest.Session) -> Iterator[Path | None]:
    """Gives None for each folder, so that a large tree of data does not keep the caller from its own work."""
    wanted, ignored = session.config.getini("python_files"), session.config.getini("norecursedirs")
    for start in sorted(session._initialpaths):
        if start.suffix == ".py":
            yield start
        for folder, folders, files in os.walk(start):
            folders[:] = sorted(name for name in folders if not any(fnmatch(name, glob) for glob in ignored))
            yield None
            yield from (Path(folder, name) for name in sorted(files) if any(fnmatch(name, glob) for glob in wanted))


class SharedRewriting:
    def __init__(self, settings: Settings, manager: pytest.PytestPluginManager) -> None:
        self._manager = manager
        self._folder = settings.shared / "rewritten"
        self._folder.mkdir(exist_ok=True)
        self._later: Iterator[Path | None] = iter(())
        self._seen: set[Path] = set()
        self._patch = pytest.MonkeyPatch()
        module = sys.modules.get("_pytest.assertion.rewrite")
        self._rewrite_alone: Any = getattr(module, "_rewrite_test", None)
        if self._rewrite_alone is not None:
            self._patch.setattr(module, "_rewrite_test", self._rewrite)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection(self, session: pytest.Session) -> Iterator[None]:
        self._later = likely_test_files(session)
        yield
        self._patch.undo()

    def _entry_of(self, path: Path) -> BinaryIO:
        name = source_hash(os.fsencode(path) + b"\0" + path.read_bytes()).hex()
        return open(self._folder / name, "a+b")

    def _rewrite(self, path: Path, config: pytest.Config) -> object:
        """Gives the code, and before it what pytest checks its cache by: the source's hash, or its stat result."""
        if config.pluginmanager is self._manager:
            self._seen.add(path)
            with contextlib.suppress(OSError, EOFError, ValueError):
                return self._rewrite_once(path, config)
        return self._rewrite_alone(path, config)

    def _rewrite_once(self, path: Path, config: pytest.Config) -> object:
        status = path.stat()
        with self._entry_of(path) as entry:
            while not try_lock(entry):
                if not self._rewrite_later_file(config):
                    fcntl.flock(entry, fcntl.LOCK_EX)
            entry.seek(0)
            stored = entry.read()
            if not stored:
                return self._store(entry, *self._rewrite_alone(path, config))
        digest, code = marshal.loads(stored)
        return digest or status, code

    def _store(self, entry: BinaryIO, stamp: object, code: CodeType) -> object:
        entry.write(marshal.dumps((stamp if isinstance(stamp, bytes) else None, code)))
        return stamp, code

    def _rewrite_later_file(self, config: pytest.Config) -> bool:
        """False if none is left. A file with an error or a warning is left to the process that imports it."""
        try:
            path = next(self._later)
        except StopIteration:
            return False
        if path is not None and path not in self._seen and path.is_file():
            with contextlib.suppress(Exception), self._entry_of(path) as entry, warnings.catch_warnings():
                warnings.simplefilter("error")
                if try_lock(entry) and entry.seek(0, os.SEEK_END) == 0:
                    self._store(entry, *self._rewrite_alone(path, config))
        return True
