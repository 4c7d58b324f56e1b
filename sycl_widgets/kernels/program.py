"""One source, and what has been built and loaded from it for each device."""

from __future__ import annotations

from dataclasses import replace

from sycl_widgets._native.plan import Plan
from sycl_widgets._native.queue import Entry
from sycl_widgets._native.stream import stream_of
from sycl_widgets.backends.interface import Target
from sycl_widgets.compiler.build import build, machine_code, portable
from sycl_widgets.compiler.signature import Build, Image, Signature
from sycl_widgets.compiler.source import Source, Variant
from sycl_widgets.errors import DeviceNotFoundError, KernelError
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.binding import binders_of
from sycl_widgets.selection import active_device

# A CPU keeps private arrays on a thread's stack, and overflowing that ends the process.
_MOST_PRIVATE_BYTES = 1 << 20


class Program:
    def __init__(self, source: Source, *, force: bool = False) -> None:
        self.source = source
        self._force = force
        self._builds: dict[tuple[Target, Variant | None], Build] = {}
        self._entries: dict[tuple[Device, bytes], dict[str, Entry]] = {}
        self._plans: dict[tuple[Device, str, Variant | None], Plan] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Program, (self.source,)

    def build_now(self, variant: Variant | None = None) -> Build:
        """Build all the way for the active device, so that errors come now and not at a launch."""
        try:
            device = active_device()
        except DeviceNotFoundError:
            device = None
        if device is None or device.unusable_reason:
            return self._build_for(Target(cpu=True), variant, None)
        built = self._build(device, variant)
        for image in built.images:
            if not any(_lacking(device, image, kernel) for kernel in image.kernels):
                machine_code(image, device, force=self._force)
        return built

    def plan(self, device: Device, name: str, variant: Variant | None) -> Plan:
        key = (device, name, variant)
        if key not in self._plans:
            self._plans[key] = self._make_plan(device, name, variant)
        return self._plans[key]

    def _build(self, device: Device, variant: Variant | None) -> Build:
        key = (portable(device.handle.target), variant)
        if key not in self._builds:
            self._builds[key] = self._build_for(key[0], variant, device)
        return self._builds[key]

    def _build_for(self, target: Target, variant: Variant | None, device: Device | None) -> Build:
        built = build(self.source, target, variant, device=device, force=self._force)
        # Later builds, here or wherever this is unpickled, see the headers as this one did.
        self.source = replace(self.source, headers=built.inputs.headers | self.source.headers)
        return built

    def _make_plan(self, device: Device, name: str, variant: Variant | None) -> Plan:
        stream = stream_of(device)
        stream.require_ready()
        images = self._build(device, variant).images
        found = [(i, kernel) for i in images for kernel in i.kernels if kernel.name == name]
        if not found:
            raise KernelError(f"the source has no kernel {name} when compiled for {device.id}.")
        image, signature = found[0]
        if variant and variant.sharded and b"sw_unshardable_pointer" in image.code:
            raise KernelError(
                f"{name} cannot take sharded arrays: it calls data(), and their rows are not "
                "behind one pointer. Index the view instead."
            )
        if lack := _lacking(device, image, signature):
            raise KernelError(f"{name} cannot run on {device.id} ({device.name}): it needs {lack}.")
        if (device, image.code) not in self._entries:
            if stream.drain(0):
                stream.finish_own()  # lets go of replaced kernels, which take half a MiB each
            symbols = [kernel.entry for kernel in image.kernels]
            entries = stream.queue.load(machine_code(image, device), symbols)
            self._entries[device, image.code] = dict(zip(symbols, entries, strict=True))
        entry = self._entries[device, image.code][signature.entry]
        if stream.queue.is_cpu and entry.private_bytes > _MOST_PRIVATE_BYTES:
            raise KernelError(
                f"the variables of {name} take {entry.private_bytes:,} bytes, over the limit of "
                f"{_MOST_PRIVATE_BYTES:,} on a CPU. Pass large scratch space as an array."
            )
        is_sharded = bool(variant and variant.sharded)
        return Plan(stream, entry, signature, binders_of(signature), is_sharded)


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
