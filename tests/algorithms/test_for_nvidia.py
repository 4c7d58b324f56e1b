"""With no GPU at hand: the algorithms, as one would run them, go through NVIDIA's assembler."""

import pytest

import sycl_widgets as sw
from sycl_widgets.algorithms import library, reducing, sorting, teams
from sycl_widgets.backends.cuda import toolkit
from tests.compiler.test_ptx import assembled


@pytest.mark.skipif(toolkit.find() is None, reason="the cuda extra is not installed")
def test_each_source_assembles(monkeypatch):
    sources, kernels = {}, library.kernels

    def noting(file, device, **macros):
        built = kernels(file, device, **macros)
        sources[file] = next(iter(built.values()))._definition.program.source
        return built

    for cached in (reducing._kernel, sorting._kernels):
        cached.cache_clear()
    monkeypatch.setattr(teams, "lanes_on", lambda _: 32)
    monkeypatch.setattr(library, "kernels", noting)
    with sw.using("cpu"):
        sw.bincount(sw.ones(9, "u1"), sw.arange(9, dtype="f4")[::-1])
    assert set(sources) == {path.stem for path in library._SOURCES.iterdir()}
    assert all(map(assembled, sources.values()))
