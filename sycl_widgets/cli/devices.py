"""`sycl-widgets devices` and `sycl-widgets doctor`."""

from __future__ import annotations

import argparse
from collections.abc import Callable


def add_commands(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    parser = add_parser(
        "devices",
        help="list the devices as a tree",
        description="List the devices as a tree. The status is 1 if there is none to list.",
    )
    parser.add_argument("selector", nargs="?", metavar="SELECTOR", help="only what this matches")
    parser.add_argument("--flat", action="store_true", help="list tiles in their device's place")
    parser.add_argument("--json", action="store_true", help="print the tree as JSON")
    parser.set_defaults(run=list_devices)

    parser = add_parser(
        "doctor",
        help="say why a device is missing, and how to bring it back",
        description="Say why a device is missing or cannot run kernels, and how to mend that. "
        "The status is 1 if there is a problem.",
    )
    parser.set_defaults(run=run_doctor)


def list_devices(arguments: argparse.Namespace) -> int:
    import json

    from sycl_widgets import presentation
    from sycl_widgets.hardware import Device, devices

    is_empty = not devices(arguments.selector)
    if is_empty and not arguments.json:
        Device(arguments.selector)  # Raises, with a list of what there is.
    tree = presentation.describe_tree(arguments.selector, flat=arguments.flat)
    print(json.dumps(tree, indent=2) if arguments.json else presentation.text_tree(tree))
    return int(is_empty)


def run_doctor(arguments: argparse.Namespace) -> int:
    from sycl_widgets.doctor import examine

    report = examine()
    print(report)
    return int(bool(report.problems))
