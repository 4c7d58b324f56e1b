"""Compiled kernels on disk. Any failure here only costs a compile."""

from __future__ import annotations

import hashlib
import os
import pickle
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import platformdirs

from sycl_widgets.compiler.limits import limit

T = TypeVar("T")

_SUFFIX = ".sycl-kernel"
_CHECKSUM_SIZE = 32

# Bytes that may still be written before the cache's size is looked at again.
_unmeasured_room = 0


def directory() -> Path:
    chosen = os.environ.get("SYCL_WIDGETS_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("sycl_widgets")


def size_limit() -> int:
    return int(limit("SYCL_WIDGETS_CACHE_MIB") * 2**20)


def entries() -> list[tuple[Path, os.stat_result]]:
    """Every entry, the least recently used first."""
    found = []
    with suppress(OSError):
        for path in directory().glob(f"*{_SUFFIX}"):
            with suppress(OSError):
                found.append((path, path.stat()))
    return sorted(found, key=lambda entry: entry[1].st_mtime_ns)


def shrink_to(size: int) -> None:
    found = entries()
    excess = sum(status.st_size for _, status in found) - size
    for path, status in found:
        if excess <= 0 < size:
            break
        path.unlink(missing_ok=True)
        excess -= status.st_size


def cached(
    key: tuple[object, ...],
    make: Callable[[], T],
    *,
    force: bool = False,
    is_current: Callable[[T], bool] = lambda _: True,
) -> T:
    """What `make` gave before for this key, or else what it gives now."""
    digest = hashlib.sha256(ascii(key).encode()).digest()
    path = directory() / f"{digest.hex()}{_SUFFIX}"
    stored = None if force else _read(path, digest)
    if stored is not None:
        value: T = pickle.loads(stored)
        if is_current(value):
            return value
    value = make()
    with suppress(OSError):
        _write(path, digest, pickle.dumps(value))
    return value


def _checksum(digest: bytes, payload: bytes) -> bytes:
    return hashlib.sha256(digest + payload).digest()


def _read(path: Path, digest: bytes) -> bytes | None:
    try:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            # An entry is code that we will run, so nobody else may have had a hand in it.
            if status.st_uid != os.getuid() or status.st_mode & 0o022:
                return None
            checksum, payload = file.read(_CHECKSUM_SIZE), file.read()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)
    return payload if checksum == _checksum(digest, payload) else None


def _write(path: Path, digest: bytes, payload: bytes) -> None:
    global _unmeasured_room
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Renamed into place, so that other notebooks never see half an entry.
    descriptor, name = tempfile.mkstemp(suffix=_SUFFIX, dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(_checksum(digest, payload) + payload)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
    _unmeasured_room -= _CHECKSUM_SIZE + len(payload)
    if _unmeasured_room < 0:
        _unmeasured_room = size_limit() // 16
        shrink_to(size_limit() - _unmeasured_room)
