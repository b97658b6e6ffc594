"""Changes what one plugin does in one hook, for which pluggy has no call."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


def implementation_of(hook: Any, plugin: object) -> Any:  # noqa: ANN401
    """Its `function` may be replaced. That takes its arguments by position."""
    return next((found for found in hook.get_hookimpls() if found.plugin is plugin), None)


def replace_hook(hook: object, plugin: object, function: Callable[..., None]) -> None:
    found = implementation_of(hook, plugin)
    if found is not None:
        found.function = function


def do_nothing(*_: object) -> None:
    pass
