"""Imports one module as soon as another is imported, so that we never import that one ourselves."""

import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def import_after(trigger: str, follower: str) -> None:
    if sys.modules.get(trigger) is None:
        sys.meta_path.insert(0, _Finder(trigger, follower))
    else:
        _follow(follower)


def _follow(follower: str) -> None:
    """The user asked for another import, which must not fail over this one."""
    try:
        import_module(follower)
    except Exception as error:
        warnings.warn(f"cannot import {follower}, so it is left out: {error!r}", stacklevel=2)


class _Finder:
    """Leaves the search to the other finders, and wraps the loader that they choose."""

    def __init__(self, trigger: str, follower: str):
        self._trigger, self._follower = trigger, follower

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self._trigger:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec is not None and spec.loader is not None:
            spec.loader = _Loader(spec.loader, self._follower)  # type: ignore[assignment]
        return spec


class _Loader:
    def __init__(self, loader: Any, follower: str):
        self._loader, self._follower = loader, follower

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _follow(self._follower)
