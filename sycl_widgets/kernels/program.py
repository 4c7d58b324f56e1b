"""One source, and what has been built and loaded from it for each device."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from sycl_widgets._native.claims import Prover
from sycl_widgets._native.plan import Plan
from sycl_widgets._native.queue import Entry
from sycl_widgets._native.stream import Stream, stream_of
from sycl_widgets.compiler import cell_headers
from sycl_widgets.compiler.build import build, machine_code
from sycl_widgets.compiler.signature import Build, Image, Signature
from sycl_widgets.compiler.sketch import Claims
from sycl_widgets.compiler.source import Source, Variant, for_any_range, with_cell_headers
from sycl_widgets.errors import DeviceNotFoundError, KernelError
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.binding import binders_of
from sycl_widgets.kernels.hot import PinnedBuilder
from sycl_widgets.kernels.scalars import Scalars, fetching
from sycl_widgets.reports.legend import Legend
from sycl_widgets.selection import active_device

# A CPU keeps private arrays on a thread's stack, and overflowing that ends the process.
_MOST_PRIVATE_BYTES_ON_CPU = 1 << 20


class _Loaded(NamedTuple):
    entry: Entry
    legend: Legend
    claims: Claims | None
    has_state: bool


class Program:
    def __init__(self, source: Source, *, force: bool = False, pins: bool = True) -> None:
        """Without `pins`, its kernels keep their first builds however hot they get."""
        self.source = source
        self._force, self._pins = force, pins
        self._builds: dict[tuple[Variant | None, bool], Build] = {}
        self._loaded: dict[tuple[Device, bytes, str, Scalars], dict[str, _Loaded]] = {}
        self._plans: dict[tuple[Device, str, Variant | None, bool, Scalars], Plan] = {}
        cell_headers.on_change(source.cell_headers, self._expire)

    def __reduce__(self) -> tuple[object, ...]:
        return Program, (self.source,)

    def _expire(self) -> None:
        self.source = with_cell_headers(self.source)
        self._builds, self._loaded, self._plans = {}, {}, {}
        cell_headers.on_change(self.source.cell_headers, self._expire)

    def build_now(self, variant: Variant | None = None, device: Device | None = None) -> Build:
        """Build all the way for that or the active device, so that no error waits for a launch."""
        with suppress(DeviceNotFoundError):
            device = device or active_device()
        if device is None or device.unusable_reason:
            return self._build(variant, None)
        built = self._build(variant, device)
        for image in built.images:
            if not any(_lacking(device, image, kernel) for kernel in image.kernels):
                machine_code(image, device, self.source.checked, force=self._force)
        return built

    def plan(
        self,
        device: Device,
        name: str,
        variant: Variant | None,
        *,
        wide: bool,
        scalars: Scalars = (),
    ) -> Plan:
        """`wide` is for a range that does not fit an int."""
        key = (device, name, variant, wide, scalars)
        if key not in self._plans:
            self._plans[key] = self._make_plan(*key)
        return self._plans[key]

    def _build(self, variant: Variant | None, device: Device | None, wide: bool = False) -> Build:
        if (variant, wide) not in self._builds:
            source = for_any_range(self.source) if wide else self.source
            built = build(source, variant, device=device, force=self._force)
            # Later builds, here or wherever this is unpickled, see the headers as this one did.
            self.source = replace(self.source, headers=built.inputs.headers | self.source.headers)
            self._builds[variant, wide] = built
        return self._builds[variant, wide]

    def _make_plan(
        self, device: Device, name: str, variant: Variant | None, wide: bool, scalars: Scalars
    ) -> Plan:
        stream = stream_of(device)
        stream.require_ready()
        images = self._build(variant, device, wide).images
        image, signature = next((i, k) for i in images for k in i.kernels if k.name == name)
        if signature.sharded and b"sw_unshardable_pointer" in image.code:
            raise KernelError(
                f"{name} cannot take sharded arrays: it calls data(), begin() or end(), and their "
                "rows are not behind one pointer. Index the view instead."
            )
        if lack := _lacking(device, image, signature):
            raise KernelError(f"{name} cannot run on {device.id} ({device.name}): it needs {lack}.")
        if scalars:
            image = fetching(image, signature, scalars)
            (signature,) = image.kernels
        key = (device, image.code, image.kernels[0].name, scalars)
        if key not in self._loaded:
            if stream.drain(0):
                stream.finish_own()  # lets go of replaced kernels, which take half a MiB each
            self._loaded[key] = _load(stream, image, self.source.checked, ())
        first, checked = self._loaded[key][name], self.source.checked
        alone = replace(image, kernels=(signature,))
        most_private_bytes = _MOST_PRIVATE_BYTES_ON_CPU if stream.queue.is_cpu else math.inf

        def general(doubts: tuple[int, ...] | None) -> tuple[Entry, Legend, Prover | None]:
            entry, legend, claims, _ = (
                first if doubts == () else _load(stream, alone, checked, doubts)[name]
            )
            if entry.private_bytes > most_private_bytes:
                raise KernelError(
                    f"the variables of {name} take {entry.private_bytes:,} bytes, over the limit "
                    f"of {most_private_bytes:,} on a CPU. Pass large scratch space as an array."
                )
            return entry, legend, Prover(claims) if claims else None

        builder = PinnedBuilder(alone, stream, checked, first.entry, most_private_bytes)
        # Each build would have the source's global variables to itself.
        on_hot = None if first.has_state or signature.watch or not self._pins else builder.start
        return Plan(stream, signature, binders_of(signature), general, on_hot)


def _load(
    stream: Stream, image: Image, checked: bool, doubts: tuple[int, ...] | None
) -> dict[str, _Loaded]:
    built = machine_code(image, stream.device, checked, doubts=doubts)
    entries = stream.queue.load(built.code, [kernel.entry for kernel in image.kernels])
    return {
        legend.kernel: _Loaded(entry, legend, claims, built.has_state)
        for entry, legend, claims in zip(entries, built.legends, built.claims, strict=True)
    }


def _lacking(device: Device, image: Image, kernel: Signature) -> str | None:
    """What the kernel needs and the device has not."""
    for aspect in image.aspects:
        if aspect not in device.aspects:
            cure = ". Use float, and write constants as 1.0f" if aspect == "fp64" else ""
            return f"{aspect}, which that device lacks{cure}"
    if kernel.sub_group_size:
        sizes = device.info.get("sub_group_sizes", ())
        if kernel.sub_group_size not in sizes:
            return f"sub-groups of {kernel.sub_group_size}, and that device offers {list(sizes)}"
    return None
