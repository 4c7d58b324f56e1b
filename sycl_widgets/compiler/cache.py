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
    digest, path = _entry(key)
    stored = None if force else _read(path, digest)
    if stored is not None:
        value: T = pickle.loads(stored)
        if is_current(value):
            return value
    value = make()
    with suppress(OSError):
        payload = pickle.dumps(value)
        _write(path, _checksum(digest, payload) + payload)
    return value


def stored_file(key: tuple[object, ...]) -> Path | None:
    """An entry that a compiler reads in place. It has no checksum, as it is too large for that."""
    _, path = _entry(key)
    with suppress(OSError):
        if _is_trusted(path.stat()):
            os.utime(path)
            return path
    return None


def store_file(key: tuple[object, ...], file: Path) -> None:
    with suppress(OSError):
        _write(_entry(key)[1], file.read_bytes())


def _entry(key: tuple[object, ...]) -> tuple[bytes, Path]:
    digest = hashlib.sha256(ascii(key).encode()).digest()
    return digest, directory() / f"{digest.hex()}{_SUFFIX}"


def _is_trusted(status: os.stat_result) -> bool:
    """An entry is code that we will run, so nobody else may have had a hand in it."""
    return status.st_uid == os.getuid() and not status.st_mode & 0o022


def _checksum(digest: bytes, payload: bytes) -> bytes:
    return hashlib.sha256(digest + payload).digest()


def _read(path: Path, digest: bytes) -> bytes | None:
    try:
        with path.open("rb") as file:
            if not _is_trusted(os.fstat(file.fileno())):
                return None
            checksum, payload = file.read(_CHECKSUM_SIZE), file.read()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)
    return payload if checksum == _checksum(digest, payload) else None


def _write(path: Path, data: bytes) -> None:
    global _unmeasured_room
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Renamed into place, so that other notebooks never see half an entry.
    descriptor, name = tempfile.mkstemp(suffix=_SUFFIX, dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
    _unmeasured_room -= len(data)
    if _unmeasured_room < 0:
        _unmeasured_room = size_limit() // 16
        shrink_to(size_limit() - _unmeasured_room)
