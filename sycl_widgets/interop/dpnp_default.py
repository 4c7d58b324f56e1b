"""Has dpnp make its new arrays on the selected device.

dpnp has no public default device, so this wraps the one private method that finds it. Every import
of the package comes here, so nothing is imported until dpnp is in use.
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from sycl_widgets.errors import SyclError, SyclWarning

_probing = ContextVar("sycl_widgets.probing_dpnp", default=False)
_undo: Callable[[], None] | None = None
_out_of_reach: set[object] = set()


def install() -> None:
    """Wrap dpnp now if it has been imported, and else as soon as it is."""
    if _watcher not in sys.meta_path:
        sys.meta_path.insert(0, _watcher)
        if dpnp := sys.modules.get("dpnp"):
            _wrap(dpnp)


def remove() -> None:
    if _watcher in sys.meta_path:
        sys.meta_path.remove(_watcher)
    _unwrap()


class _ImportWatcher:
    """Leaves the finding to the other finders, and acts once the module has run."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "dpnp":
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        loader: Any = spec and spec.loader
        if loader:
            run = loader.exec_module

            def run_and_wrap(module: ModuleType) -> None:
                del loader.exec_module
                run(module)
                _wrap(module)

            loader.exec_module = run_and_wrap
        return spec


_watcher = _ImportWatcher()


class _Reached(Exception):
    """Ends the probe before it touches a device."""


def _wrap(dpnp: Any) -> None:
    global _undo
    _unwrap()
    with suppress(Exception):
        owner = dpnp.tensor.Device
        original = vars(owner)["create_device"]
        create = original.__func__

        def create_device(cls: type, device: Any = None) -> Any:
            if _probing.get():
                raise _Reached
            return create(cls, _selected_queue() if device is None else device)

        owner.create_device = classmethod(create_device)
        _undo = lambda: setattr(owner, "create_device", original)  # noqa: E731
        if _is_on_the_path_of(lambda: dpnp.empty(1)):
            return
    _unwrap()
    warnings.warn(
        f"dpnp {getattr(dpnp, '__version__', '')} finds its default device in a way that "
        "sycl_widgets does not know, so its new arrays will not follow the selection. Make them "
        "with device=sw.active_device().to_dpctl().",
        SyclWarning,
        stacklevel=2,
    )


def _unwrap() -> None:
    global _undo
    if _undo is not None:
        _undo()
    _undo = None


def _is_on_the_path_of(creation: Callable[[], object]) -> bool:
    token = _probing.set(True)
    try:
        creation()
    except _Reached:
        return True
    finally:
        _probing.reset(token)
    return False


def _selected_queue() -> Any:
    """None leaves the choice to dpnp."""
    from sycl_widgets.backends.dpctl_queues import to_dpctl
    from sycl_widgets.selection import chosen

    device = chosen()
    if device is None or device in _out_of_reach:
        return None
    try:
        return to_dpctl(device)
    except SyclError as error:
        _out_of_reach.add(device)
        warnings.warn(f"dpnp stays on its own default device: {error}", SyclWarning, stacklevel=2)
        return None
