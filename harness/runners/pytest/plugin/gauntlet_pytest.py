"""The module that Gauntlet names in PYTEST_ADDOPTS and PYTEST_PLUGINS.

pytest rewrites the asserts of such a module, which is slow, so the plugin itself is in another package.
"""

import gauntlet_worker
import pytest


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    """The first hook that pytest calls, before it loads the installed plugins."""
    gauntlet_worker.register(pluginmanager)
