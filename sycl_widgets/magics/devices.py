"""The magics that list, select, split, describe and diagnose devices."""

# IPython's argument decorators have no annotations.
# mypy: disable-error-code="untyped-decorator"

from __future__ import annotations

import re
from argparse import ArgumentTypeError, Namespace
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import (
    Magics,
    line_cell_magic,
    line_magic,
    magics_class,
)
from IPython.core.magic_arguments import argument, magic_arguments
from IPython.display import display

from sycl_widgets import hardware, presentation, selection
from sycl_widgets.errors import SelectorError
from sycl_widgets.hardware import Device, DeviceGroup
from sycl_widgets.hardware.planning import compute_units
from sycl_widgets.magics.arguments import SELECTOR, parse_line
from sycl_widgets.magics.cell_body import run_body
from sycl_widgets.selectors import AFFINITY_DOMAINS, SPLIT_KINDS
from sycl_widgets.selectors.syntax import standard_spelling

_KEYWORD_SPLIT = re.compile(rf"(?<!\S)(?=(?:{'|'.join(SPLIT_KINDS)})=)")


def _selector_argument(meaning: str) -> argument:
    # Several words, because a pasted selector may have spaces in it.
    return argument("selector", nargs="*", metavar=SELECTOR, help=meaning)


def _counts(text: str) -> list[int]:
    try:
        return [int(count) for count in re.split(r"[,+\s]+", text.strip("[](), "))]
    except ValueError:
        raise ArgumentTypeError(f"expected whole numbers, as in 1,3, not {text!r}") from None


@magics_class
class DeviceMagics(Magics):
    shell: InteractiveShell

    @magic_arguments()
    @_selector_argument("show only what this matches, such as gpu or opencl:*")
    @argument("--flat", action="store_true", help="list a device's tiles in its place")
    @argument("--text", action="store_true", help="print a plain tree in place of the widget")
    @line_magic
    def sycl_devices(self, line: str) -> None:
        """Show the devices as a tree. Click one to make it the active device.

        Examples::

            %sycl_devices
            %sycl_devices gpu --flat
        """
        arguments = parse_line(self.sycl_devices, line)
        selector = _selector(arguments)
        if arguments.text or not hasattr(self.shell, "kernel"):
            active = [selection.active_device()] if hardware.devices() else []
            tree = presentation.describe_tree(selector, arguments.flat, active)
            print(presentation.text_tree(tree))
            return
        from sycl_widgets.explorer import Explorer

        display(Explorer(selector, flat=arguments.flat))

    @magic_arguments()
    @_selector_argument("the device; where several match, the best of them")
    @argument("--reset", action="store_true", help="return to the default device")
    @line_cell_magic
    def sycl_select(self, line: str, cell: str | None = None) -> Any:
        """Set the active device, on which kernels and child processes run, or show it.

        As a cell magic it sets the device for that cell alone, and puts the previous one back
        even if the cell fails.

        Examples::

            %sycl_select                    # show the active device
            %sycl_select gpu:1              # a filter string, as in dpctl
            %sycl_select level_zero:0.1     # as in ONEAPI_DEVICE_SELECTOR
            %sycl_select cpu/parts=2/0      # the first half of the CPU
            %sycl_select {device}           # a Python variable

            %%sycl_select cpu
            saxpy[x.size](2.0, x, y)
        """
        __tracebackhide__ = True
        arguments = parse_line(self.sycl_select, line)
        if arguments.reset and (arguments.selector or cell is not None):
            raise UsageError("--reset stands alone: %sycl_select --reset")
        if cell is not None:
            if not arguments.selector:
                raise UsageError("name the device for this cell, as in %%sycl_select cpu")
            device = self._device(arguments)
            _print_caveat(device)
            return run_body(self.shell, cell, selection.swapped(device))
        if arguments.reset:
            selection.select(None)
        elif arguments.selector:
            selection.switch_to(self._device(arguments))
        device = selection.active_device()
        origin = "" if selection.selected() else ", by default"
        print(f"Active device: {_describe(device)}{origin}")
        if device.unusable_reason:
            print(f"It cannot run SYCL kernels: {device.unusable_reason}.")
        if selection.selected() is device:
            _print_caveat(device)
        return None

    @magic_arguments()
    @_selector_argument("the device to split; by default the active one")
    @argument("--parts", type=int, metavar="N", help="N equal children, as large as can be")
    @argument("--units", type=int, metavar="N", help="children of N compute units each")
    @argument("--counts", type=_counts, metavar="A,B", help="one child for each number of units")
    @argument(
        "--affinity",
        type=standard_spelling,
        choices=AFFINITY_DOMAINS,
        metavar="DOMAIN",
        help="one child for each domain: %(choices)s",
    )
    @line_magic
    def sycl_partition(self, line: str) -> None:
        """Split a device, and show the children with the ids that select them.

        The active device stays as it is.

        Examples::

            %sycl_partition cpu --parts 2
            %sycl_partition cuda:0 --counts 16,48
            %sycl_partition gpu --affinity numa
        """
        line = _KEYWORD_SPLIT.sub("--", re.sub(r"(?<=\d)\s*([,+])\s*(?=\d)", r"\1", line))
        arguments = parse_line(self.sycl_partition, line)
        request = {kind: getattr(arguments, kind) for kind in SPLIT_KINDS}
        if sum(value is not None for value in request.values()) != 1:
            raise UsageError(
                "give exactly one of --parts N, --units N, --counts A,B and --affinity DOMAIN"
            )
        display(self._device(arguments).partition(**request))

    @magic_arguments()
    @_selector_argument("the device; by default the active one")
    @line_magic
    def sycl_info(self, line: str) -> None:
        """Show everything known about a device: memory, caches, work-group sizes, aspects, splits.

        In Python, the same facts are in ``sw.Device(selector).info``.

        Examples::

            %sycl_info
            %sycl_info gpu:1
        """
        device = self._device(parse_line(self.sycl_info, line))
        shown = {
            "text/plain": presentation.info_text(device),
            "text/html": presentation.info_html(device),
        }
        display(shown, raw=True)

    @magic_arguments()
    @line_magic
    def sycl_doctor(self, line: str) -> None:
        """Say why a device is missing or cannot run kernels, and the step that brings it back.

        It checks the GPUs on the PCI bus, their drivers and permissions, the registered OpenCL
        drivers, the variables that hide devices, and the headers that kernels compile against.
        It changes nothing.
        """
        from sycl_widgets.doctor import examine

        parse_line(self.sycl_doctor, line)
        print(examine())

    def _device(self, arguments: Namespace) -> Device:
        selector = _selector(arguments)
        if selector is None:
            return selection.active_device()
        try:
            return Device(selector)
        except SelectorError as error:
            variable = re.match(r"\w*", selector)
            if variable and isinstance(
                self.shell.user_ns.get(variable[0]), Device | DeviceGroup | str
            ):
                hint = f"For the Python variable, write {{{selector}}}."
                raise SelectorError(f"{error}\n{hint}") from None
            raise


def _selector(arguments: Namespace) -> str | None:
    return " ".join(arguments.selector) if arguments.selector else None


def _describe(device: Device) -> str:
    units = compute_units(device.max_compute_units)
    return f"{device.id} ({device.device_type}, {device.name}, {units})"


def _print_caveat(device: Device) -> None:
    if caveat := selection.take_caveat(device):
        print(f"Note: {caveat}")
