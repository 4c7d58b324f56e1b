"""The steps of a program's build, each from the cache or else from the worker."""

from __future__ import annotations

import functools
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

from sycl_widgets.backends.libraries import library_dir
from sycl_widgets.compiler import cache
from sycl_widgets.compiler.build import compiler_digest, in_worker
from sycl_widgets.compiler.inputs import DEVICE_HEADERS, stamp
from sycl_widgets.compiler.intel.program_halves import Integration
from sycl_widgets.compiler.source import Source
from sycl_widgets.programs import compiling, linking, options, own_compiler
from sycl_widgets.programs.pieces import Compiled, Linked, Precompiled, StalePrelude
from sycl_widgets.programs.prelude import prelude_of
from sycl_widgets.programs.request import Request, get_include
from sycl_widgets.programs.toolchain import Toolchain, find_toolchain
from sycl_widgets.programs.tools import Workplace

T = TypeVar("T", Compiled, Linked)


class Built(NamedTuple):
    executable: bytes
    warnings: str


def build(request: Request, defaults: Mapping[str, str]) -> Built:
    """`defaults` are the variables that the program needs if it is started without them."""
    given, force = request.sources[0].options, request.force
    cpu = options.cpu_meant_by(given)
    if compiler := request.compiler:
        made_by: object = compiler, stamp(str(compiler)), cpu
        files = [
            _step((made_by, source), force, _job(own_compiler.compile_file, source, compiler))
            for source in request.sources
        ]
        link_options = [*given, *request.link_options]
        link = _job(own_compiler.link, files, compiler, link_options)
    else:
        options.refuse_unsupported(given)
        tools = find_toolchain()
        made_by = tools, cpu
        numbers: list[int | None] = (
            [*range(len(request.sources))] if request.sources[1:] else [None]
        )
        files = [
            _step((made_by, source, n), force, functools.partial(_compile, source, n, tools, force))
            for source, n in zip(request.sources, numbers, strict=True)
        ]
        link_options = [*options.for_linker(given), *request.link_options]
        link = _job(linking.link, files, tools.linker, link_options, defaults)
    code = [(file.host_code, file.images) for file in files]
    linked = _step((made_by, code, link_options, defaults, library_dir()), force, link)
    warnings = dict.fromkeys(file.warnings for file in files if file.warnings)
    return Built(linked.executable, "\n".join(warnings))


def _step(key: tuple[object, ...], force: bool, make: Callable[[Workplace], T]) -> T:
    def make_now() -> T:
        with _workplace() as place:
            return make(place)

    digest = compiler_digest(Path(__file__).parent, Path(get_include()))
    return cache.cached(
        (*key, digest), make_now, force=force, is_current=lambda made: made.inputs.hold({})
    )


def _job(function: Callable[..., T], *arguments: object) -> Callable[[Workplace], T]:
    return functools.partial(in_worker, function, *arguments)


@contextmanager
def _workplace() -> Iterator[Workplace]:
    """Ours to delete, as the worker may be stopped in the middle of its work."""
    with tempfile.TemporaryDirectory(prefix="sycl_widgets-", ignore_cleanup_errors=True) as folder:
        yield Workplace(Path(folder), Path.cwd(), dict(os.environ))


def _compile(
    source: Source, number: int | None, tools: Toolchain, force: bool, place: Workplace
) -> Compiled:
    # Most edits leave the kernels' names and captures as they were, so the host need not wait.
    last_time = ("kernels of", source.name, number, compiler_digest())
    guess: Integration | None = cache.cached(last_time, lambda: None)

    def attempt(renew: bool) -> Compiled:
        precompiled = _precompiled(source, tools, place, renew)
        return in_worker(compiling.compile_file, source, number, precompiled, guess, tools, place)

    try:
        compiled = attempt(renew=force and not number)
    except StalePrelude:
        compiled = attempt(renew=True)
    cache.cached(last_time, lambda: compiled.pieces, force=True)
    return compiled


def _precompiled(
    source: Source, tools: Toolchain, place: Workplace, renew: bool
) -> Precompiled | None:
    if not (prelude := prelude_of(str(source.text))):
        return None
    given = options.for_prelude(source.options)
    installation = (
        tools,
        options.cpu_meant_by(given),
        compiler_digest(),
        library_dir(),
        DEVICE_HEADERS,
    )
    keys = [(half, prelude, given, installation) for half in Precompiled._fields]
    device, host = map(cache.stored_file, keys)
    if device and host and not renew:
        return Precompiled(device, host)
    made = in_worker(compiling.precompile, prelude, given, tools, place)
    for key, file in zip(keys, made or (), strict=False):
        cache.store_file(key, file)
    return made
