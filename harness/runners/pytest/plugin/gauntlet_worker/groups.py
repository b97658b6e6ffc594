"""Which tests must run in one process, in the list's order."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

import pytest

# Of pytest-order and pytest-ordering. They set an order across files.
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]
ORDER_MARKS = {"order", "run", "last", *ORDINALS, *(f"{ordinal}_to_last" for ordinal in ORDINALS[1:])}


def file_of(nodeid: str) -> str:
    return nodeid.partition("::")[0]


class Groups:
    """Sets of keys that are joined. A key is a test's position, a file's name, or a tuple."""

    def __init__(self) -> None:
        self._parents: dict[Hashable, Hashable] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._parents

    def root(self, key: Hashable) -> Hashable:
        parents = self._parents
        while parents.setdefault(key, key) != key:
            parents[key] = parents[parents[key]]
            key = parents[key]
        return key

    def join(self, left: Hashable, right: Hashable) -> None:
        self._parents[self.root(left)] = self.root(right)


def named_files(mark: pytest.Mark, files: set[str]) -> Iterator[str]:
    """Those of other tests that the mark refers to, which need no mark of their own."""
    for option in "before", "after", "on", "depends":
        value = mark.kwargs.get(option) or ()
        for name in value if isinstance(value, (list, tuple, set)) else [value]:
            named = file_of(str(name))
            if named.endswith(".py"):
                yield from (file for file in files if file.endswith(named))


def find_groups(items: Sequence[pytest.Item], dist: str) -> list[int]:
    """A number for each test, which is 0 if it can run anywhere. `dist` is xdist's option."""
    groups = Groups()
    files = [file_of(item.nodeid) for item in items]
    all_files = set(files)
    for at, item in enumerate(items):
        if dist == "loadfile":
            groups.root(files[at])
        elif dist == "loadscope":
            groups.join(at, ("scope", item.nodeid.partition("[")[0].rpartition("::")[0] or files[at]))
        for mark in item.iter_markers():
            if mark.name == "xdist_group":
                groups.join(at, ("xdist", str(mark.args[0] if mark.args else mark.kwargs.get("name", "default"))))
            elif mark.name == "incremental":
                groups.join(at, ("class", item.parent))
            elif mark.name in ("dependency", "depends") or mark.name in ORDER_MARKS:
                # The whole file, since its unmarked tests may rely on the marked ones.
                groups.root(files[at])
                if mark.name in ORDER_MARKS:
                    groups.join(files[at], ("order",))
                elif mark.name == "depends" or mark.kwargs.get("scope") in ("session", "package"):
                    groups.root(("across files",))
                for file in named_files(mark, all_files):
                    groups.join(files[at], file)

    for at, item in enumerate(items):
        # A name that a test depends on may be given in any file.
        if ("across files",) in groups and any(mark.name in ("dependency", "depends") for mark in item.iter_markers()):
            groups.join(files[at], ("across files",))
        if files[at] in groups:
            groups.join(at, files[at])
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(groups.root(at), len(numbers) + 1) if at in groups else 0 for at in range(len(items))]
