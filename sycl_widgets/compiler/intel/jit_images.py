"""What the JIT hands back, and what its tables of properties say."""

from __future__ import annotations

import struct
from typing import NamedTuple

_ASPECTS = {5: "fp16", 6: "fp64", 27: "atomic64"}


class JitImage(NamedTuple):
    code: bytes
    symbols: list[str]
    properties: dict[str, dict[str, int | bytes]]

    @property
    def aspects(self) -> tuple[str, ...]:
        return tuple(_ASPECTS[n] for n in self._required("aspects", "<I") if n in _ASPECTS)

    @property
    def group_size(self) -> tuple[int, ...]:
        rank = sum(self._required("work_group_num_dim", "<I")) or 3
        return tuple(reversed(self._required("reqd_work_group_size_uint64_t", "<Q")[:rank]))

    @property
    def sub_group_size(self) -> int:
        return sum(self._required("reqd_sub_group_size", "<I"))

    @property
    def globals_without_storage(self) -> list[str]:
        # After the length in bits come the variable's size and whether the image holds it.
        return [
            symbol
            for symbol, value in self.properties.get("SYCL/device globals", {}).items()
            if isinstance(value, bytes) and not any(value[12:])
        ]

    @property
    def imports(self) -> list[str]:
        """The SYCL_EXTERNAL functions that it needs of other images."""
        return list(self.properties.get("SYCL/imported symbols", {}))

    @property
    def exports(self) -> list[str]:
        return list(self.properties.get("SYCL/exported symbols", {}))

    def _required(self, name: str, code: str) -> list[int]:
        value = self.properties.get("SYCL/device requirements", {}).get(name, b"")
        if isinstance(value, int):
            return [value]
        # A list starts with its length in bits.
        return [number for (number,) in struct.iter_unpack(code, value[8:])]


def property_bytes(data: bytes) -> bytes:
    """As a property holds them: after their length in bits."""
    return struct.pack("<Q", 8 * len(data)) + data


Outcome = tuple[str, list[JitImage] | None]  # the log, and the images unless it failed
