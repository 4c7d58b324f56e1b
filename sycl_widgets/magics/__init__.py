"""The IPython extension: what `%load_ext sycl_widgets` adds to a shell, and how it is taken out."""

from __future__ import annotations

import sys
import traceback
from contextlib import ExitStack
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics

from sycl_widgets import hardware, selection
from sycl_widgets.backends import inheritance, libraries
from sycl_widgets.errors import SyclError
from sycl_widgets.interop import dpnp_default
from sycl_widgets.magics.cell_body import AwaitBodies
from sycl_widgets.magics.cell_end import CellEnd
from sycl_widgets.magics.completion import MagicCompleter
from sycl_widgets.magics.devices import DeviceMagics
from sycl_widgets.magics.first_line import MagicFirst
from sycl_widgets.magics.kernels import KernelMagics
from sycl_widgets.magics.programs import ProgramMagics
from sycl_widgets.magics.source import showing_sources
from sycl_widgets.magics.timing import TimingMagics
from sycl_widgets.magics.toolbar import serving_toolbar

_MAGICS: tuple[type[Magics], ...] = (DeviceMagics, KernelMagics, ProgramMagics, TimingMagics)

_undo: dict[InteractiveShell, ExitStack] = {}


def load_ipython_extension(shell: InteractiveShell) -> None:
    if shell in _undo:
        return
    with ExitStack() as undo:
        for magics in _MAGICS:
            _register(shell, magics(shell), undo)
        _append(shell.input_transformers_post, AwaitBodies(shell, "sycl_select"), undo)
        _append(shell.input_transformers_cleanup, MagicFirst(), undo)
        _append(shell.Completer.custom_matchers, MagicCompleter(shell), undo)
        # First, so that a pending click applies only once the cell's kernels are done.
        for event, hook in CellEnd(shell).hooks.items():
            shell.events.callbacks[event].insert(0, hook)
            undo.callback(shell.events.unregister, event, hook)
        undo.enter_context(showing_sources(shell))
        dpnp_default.install()
        undo.callback(dpnp_default.remove)
        selection.follow_cells(shell)
        _undo[shell] = undo.pop_all()
    _list_devices()
    if hasattr(shell, "kernel"):
        _undo[shell].enter_context(serving_toolbar())


def unload_ipython_extension(shell: InteractiveShell) -> None:
    if shell not in _undo:
        return
    _undo.pop(shell).close()
    # IPython unloads as the first half of %reload_ext, which should not move anyone's kernels.
    if any(frame.f_code.co_name == "reload_extension" for frame, _ in traceback.walk_stack(None)):
        return
    selection.stop_following_cells(shell)
    selection.select(None)
    inheritance.write_variables({libraries.DRIVERS_VARIABLE: libraries.users_drivers()})


def _list_devices() -> None:
    """The runtime makes its list only once, so have it made before another library asks."""
    try:
        libraries.load_runtime()
        trouble = None if hardware.devices() else "No SYCL device was found."
    except SyclError as error:
        trouble = f"No SYCL device was found: {error}"
    if trouble:
        print(f"{trouble}\nRun %sycl_doctor for the cause and the cure.", file=sys.stderr)


def _register(shell: InteractiveShell, magics: Magics, undo: ExitStack) -> None:
    manager = shell.magics_manager
    manager.register(magics)
    configurables: list[Any] = shell.configurables
    undo.callback(configurables.remove, magics)
    undo.callback(manager.registry.pop, type(magics).__name__, None)
    for kind, by_name in magics.magics.items():
        for name in by_name:
            undo.callback(manager.magics[kind].pop, name, None)


def _append(hooks: list[Any], hook: object, undo: ExitStack) -> None:
    hooks.append(hook)
    undo.callback(hooks.remove, hook)
