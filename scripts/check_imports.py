"""Holds the package to its layers, which pyproject.toml lists, and to imports that point one way.

Every import counts: in a function, for type checking, by a string, and in a native module's .pyx,
.pxd and .pyi files. Native modules have no layer: who imports one imports all that it does.
"""

import ast
import graphlib
import re
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = "sycl_widgets"
NATIVE = "_native"

_CYTHON_IMPORT = re.compile(r"^[ \t]*((?:from +\S+ +)?c?import +(?:\([^)]*\)|.*))", re.MULTILINE)
_IMPORT_BY_NAME = re.compile(r"""\b(?:import_module|__import__)\(\s*(?:["']([\w.]+)["']\s*\))?""")
# Names that end in an underscore are IPython's protocols, or Python's.
_PRIVATE = r"(_[A-Za-z]\w*)(?<!_)\b"
_OWN_NAME = re.compile(rf"(?:\bself\.|\bcls\.|(?<![\w.\"'])){_PRIVATE}")
_ATTRIBUTE = re.compile(rf"(?<!\bself)(?<!\bcls)\.{_PRIVATE}")
_ATTRIBUTE_BY_NAME = re.compile(rf"""\b(?:get|set|has)attr\([^,]+, ["']{_PRIVATE}""")
# Python documents these: os._exit, and the methods of named tuples.
_NOT_PRIVATE = {NATIVE, "_exit", "_asdict", "_field_defaults", "_fields", "_make", "_replace"}


class Source:
    """One file of a module."""

    def __init__(self, path: Path, module: str) -> None:
        self.path, self.module, self.package = path, module, package_of(module)
        self.text = path.read_text(encoding="utf-8")

    def imports(self) -> Iterator[str]:
        """Each dotted name that it imports, be it a module or something in one."""
        code = self.text
        if self.path.suffix in (".pyx", ".pxd"):
            code = "\n".join(_CYTHON_IMPORT.findall(code)).replace("cimport ", "import ")
        folder = self.module.split(".")[: None if self.path.stem == "__init__" else -1]
        for node in ast.walk(ast.parse(code, self.path)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                start = folder[: len(folder) + 1 - node.level] if node.level else []
                for alias in node.names:
                    yield ".".join(filter(None, [*start, node.module, alias.name]))
        yield from filter(None, _IMPORT_BY_NAME.findall(self.text))


def package_of(module: str) -> str:
    return [*module.split("."), "__init__"][1]


def read_sources(checkout: Path) -> list[Source]:
    sources = [
        Source(path, f"{ROOT}.{NATIVE}.{path.stem}")
        for path in sorted(checkout.glob("src_native/*.p[xy][dx]"))
    ]
    for path in sorted(checkout.glob(f"{ROOT}/**/*.py*")):
        if path.suffix in (".py", ".pyi"):
            name = ".".join(path.relative_to(checkout).with_suffix("").parts)
            sources.append(Source(path, name.removesuffix(".__init__")))
    return sources


def import_graph(sources: list[Source]) -> dict[str, set[str]]:
    graph: dict[str, set[str]] = {source.module: set() for source in sources}
    for source in sources:
        for name in source.imports():
            while name and name not in graph:
                name = name.rpartition(".")[0]
            if name and name != source.module:
                graph[source.module].add(name)
    return graph


def circles(graph: dict[str, set[str]]) -> Iterator[str]:
    left = {module: sorted(imported) for module, imported in graph.items()}
    while True:
        try:
            graphlib.TopologicalSorter(left).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
        yield f"a circle: {' -> '.join(circle)}"
        left[circle[0]].remove(circle[1])


def upward_imports(graph: dict[str, set[str]], layers: list[str]) -> Iterator[str]:
    depths = {name: depth for depth, layer in enumerate(layers) for name in layer.split(" | ")}
    if unplaced := set(map(package_of, graph)) - {NATIVE, *depths}:
        yield f"in no layer of pyproject.toml: {', '.join(sorted(unplaced))}"
        return
    for module in graph:
        ours = package_of(module)
        for chain in () if ours == NATIVE else _chains_through_native(graph, module):
            theirs = package_of(chain[-1])
            if theirs != ours and depths[theirs] <= depths[ours]:
                yield f"{theirs} is not below {ours}: {' -> '.join(chain)}"


def _chains_through_native(graph: dict[str, set[str]], module: str) -> Iterator[list[str]]:
    chains, seen = [[module]], {module}
    for chain in chains:
        for imported in sorted(graph[chain[-1]] - seen):
            seen.add(imported)
            if package_of(imported) == NATIVE:
                chains.append([*chain, imported])
            else:
                yield [*chain, imported]


def hidden_imports(sources: list[Source]) -> Iterator[str]:
    # The top module is above all, so whatever it imports points down.
    for source in sources:
        if source.module != ROOT and "" in _IMPORT_BY_NAME.findall(source.text):
            yield f"{source.path.name} imports a computed name, which cannot be checked"


def private_names(sources: list[Source]) -> Iterator[str]:
    """A package owns the private names that it uses bare or on `self`, and may use no others."""
    owned: dict[str, set[str]] = defaultdict(set)
    for source in sources:
        owned[source.package].update(_OWN_NAME.findall(source.text))
    anyones = set().union(*owned.values())
    for source in sources:
        # getattr with a default is how to try another library's private name, and fail safe.
        used = {*_ATTRIBUTE_BY_NAME.findall(source.text)} & anyones
        used = used.union(_ATTRIBUTE.findall(source.text)) - owned[source.package]
        for name in source.imports():
            if not name.startswith(f"{ROOT}.{source.package}."):
                used.update(_ATTRIBUTE.findall(name))
        for name in sorted(used - _NOT_PRIVATE):
            yield f"{source.module} uses {name}, which is private to another package"


def complaints(checkout: Path) -> list[str]:
    settings = tomllib.loads((checkout / "pyproject.toml").read_text(encoding="utf-8"))
    sources = read_sources(checkout)
    graph = import_graph(sources)
    return [
        *circles(graph),
        *upward_imports(graph, settings["tool"]["check-imports"]["layers"]),
        *hidden_imports(sources),
        *private_names(sources),
    ]


if __name__ == "__main__":
    sys.exit("\n".join(complaints(Path(__file__).resolve().parents[1])) or 0)
