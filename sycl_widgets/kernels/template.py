"""A kernel template, and its launches that leave the template's arguments to be deduced."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from sycl_widgets._native.geometry import Range, require_range
from sycl_widgets.compiler.source import Variant
from sycl_widgets.errors import CompileError, SyclError, brief_traceback
from sycl_widgets.kernels.deduction import Deduction
from sycl_widgets.kernels.elements import CPP_NAMES
from sycl_widgets.kernels.kernel import Kernel
from sycl_widgets.kernels.program import Program


class Template:
    """`template["float, 4"]` and `template[np.float32, 4]` give a kernel.

    `template[n](...)` launches the one that the arguments' dtypes call for.
    """

    def __init__(self, program: Program, name: str, declaration: str) -> None:
        self._program, self._declaration = program, declaration
        self._instances: dict[str, Kernel] = {}
        self._deduced: dict[tuple[object, ...], Kernel] = {}
        self._takes_ranges = False  # known only of one whose first parameter is a number
        self.name = name
        self.__doc__ = f'{declaration}\n\nLaunch: {name}[n](...), or {name}["float"][n](...)'

    @cached_property
    def _deduction(self) -> Deduction:
        return Deduction(self.name, self._declaration)

    def __getitem__(self, arguments: Any) -> Any:
        parts = arguments if isinstance(arguments, tuple) else (arguments,)
        if isinstance(arguments, Range):
            return Deducing(self)[arguments]
        if not parts or not all(hasattr(type(part), "__index__") for part in parts):
            return self._instance(", ".join(map(_in_cpp, parts)))
        if not (self._takes_ranges or self._deduction.starts_with_a_type):
            try:
                return self._instance(", ".join(map(_in_cpp, parts)))
            except CompileError as error:
                if not self._deduction.is_complete:
                    hint = f'A template takes its arguments before its range: {self.name}["4"][n]'
                    raise CompileError(f"{error}\n{hint}") from None
                self._takes_ranges = True
        return Deducing(self)[arguments]

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        return Deducing(self)(*arguments, **named)

    @property
    def check(self) -> Deducing:
        return Deducing(self, "check")

    @property
    def explain(self) -> Deducing:
        return Deducing(self, "explain")

    def _instance(self, arguments: str) -> Kernel:
        name = f"{self.name}<{arguments}>"
        if name not in self._instances:
            try:
                (image,) = self._program.build_now(Variant(name)).images
            except SyclError as error:
                raise type(error)(f"in {name}:\n{error}") from None
            self._instances[name] = Kernel(self._program, image.kernels[0], is_instance=True)
        return self._instances[name]

    def _instance_for(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> Kernel:
        key = (
            *named,
            *[
                (getattr(each, "dtype", None), len(getattr(each, "shape", ())))
                for each in (*arguments, *named.values())
            ],
        )
        if (kernel := self._deduced.get(key)) is None:
            deduced = self._deduction.arguments_for(arguments, named)
            try:
                kernel = self._deduced[key] = self._instance(deduced)
            except CompileError as error:
                raise CompileError(f"{error}{self._deduction.what_is_left(deduced)}") from None
        return kernel

    def __iter__(self) -> Iterator[Kernel]:
        raise TypeError("a kernel template is not iterable")

    def __repr__(self) -> str:
        return f'<kernel template {self.name}: launch it, or pick one as in {self.name}["float"]>'


class Deducing:
    """A launch of a template. `way` is the kernel's attribute that makes it, such as "check"."""

    __slots__ = ("_sizes", "_template", "_way")

    def __init__(self, template: Template, way: str = "") -> None:
        self._template, self._way = template, way
        self._sizes: Any = None

    def __getitem__(self, sizes: Any) -> Deducing:
        if self._sizes is not None:
            name = self._template.name
            raise TypeError(
                f'a template\'s first argument is a type here, as in {name}["float"][n]'
            )
        require_range(sizes)
        launch = Deducing(self._template, self._way)
        launch._sizes = sizes
        return launch

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        try:
            kernel = self._template._instance_for(arguments, named)
        except TypeError as error:
            error._render_traceback_ = partial(brief_traceback, error)  # type: ignore[attr-defined]
            raise
        return (getattr(kernel, self._way) if self._way else kernel)[self._sizes](
            *arguments, **named
        )

    __iter__ = None

    def __repr__(self) -> str:
        return f"<{self._template.name}[{self._sizes}]: call it with its arguments to run it>"


def _in_cpp(argument: Any) -> str:
    if isinstance(argument, str):
        return " ".join(argument.split())
    if isinstance(argument, int | np.integer):
        return str(argument).lower()
    if isinstance(argument, type | np.dtype) and np.dtype(argument).name in CPP_NAMES:
        return CPP_NAMES[np.dtype(argument).name]
    raise TypeError(f"a template argument is C++ text, a dtype or an integer, not {argument!r}")
