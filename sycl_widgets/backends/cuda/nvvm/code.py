"""Writes NVVM IR. An operator on a `Value` adds an instruction to the function that it is in."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from sycl_widgets.backends.cuda.nvvm import types
from sycl_widgets.backends.cuda.nvvm.types import BOOL, GENERIC, I32, VOID, Type


def _operator(for_integers: str, for_floats: str = "") -> Callable[[Value, Value | float], Value]:
    def apply(self: Value, other: Value | float) -> Value:
        opcode = for_floats if self.type.kind == "float" else for_integers
        return self.code.binary(opcode, self, self.like(other))

    return apply


class Value:
    """Integers have no sign, and the operators take them as unsigned."""

    __slots__ = ("code", "text", "type")

    def __init__(self, code: Code, type: Type, text: str) -> None:
        self.code, self.type, self.text = code, type, text

    def __str__(self) -> str:
        return f"{self.type.text} {self.text}"

    __add__, __sub__ = _operator("add", "fadd"), _operator("sub", "fsub")
    __mul__, __truediv__ = _operator("mul", "fmul"), _operator("udiv", "fdiv")
    __and__, __or__, __xor__ = _operator("and"), _operator("or"), _operator("xor")
    __lshift__, __rshift__ = _operator("shl"), _operator("lshr")

    def __neg__(self) -> Value:
        return self.like(-0.0) - self

    def __invert__(self) -> Value:
        return self ^ -1

    def like(self, other: Value | float) -> Value:
        return other if isinstance(other, Value) else self.code.number(self.type, other)

    def test(self, predicate: str, other: Value | float) -> Value:
        opcode = "fcmp" if self.type.kind == "float" else "icmp"
        return self.code.emit(BOOL, f"{opcode} {predicate} {self}, {self.like(other).text}")

    def pick(self, if_true: Value, if_false: Value | float) -> Value:
        return self.code.emit(if_true.type, f"select {self}, {if_true}, {if_true.like(if_false)}")

    def unless(self, condition: Value, instead: Value | float) -> Value:
        return condition.pick(self.like(instead), self)

    def cast(self, opcode: str, to: Type) -> Value:
        if to.text == self.type.text:
            return Value(self.code, to, self.text)
        return self.code.operation(to, opcode, f"{self} to {to}")

    def resized(self, to: Type, *, signed: bool = False) -> Value:
        """An integer as another integer, or a float as another float."""
        narrower = to.bits < self.type.bits
        if to.kind == "float":
            return self.cast("fptrunc" if narrower else "fpext", to)
        return self.cast("trunc" if narrower else "sext" if signed else "zext", to)

    def as_bits(self) -> Value:
        return self.cast("bitcast", types.integer(self.type.bits))

    def lanes(self) -> list[Value]:
        if self.type.kind != "vector":
            return [self]
        return [
            self.code.emit(self.type.scalar, f"extractelement {self}, i32 {lane}")
            for lane in range(self.type.length)
        ]

    def with_part(self, position: int, part: Value) -> Value:
        if self.type.kind == "vector":
            return self.code.emit(self.type, f"insertelement {self}, {part}, i32 {position}")
        return self.code.emit(self.type, f"insertvalue {self}, {part}, {position}")

    def pointing_to(self, item: Type) -> Value:
        return self.cast("bitcast", self.type._replace(text=item.address(self.type.space)))

    def advanced(self, item: Type, *indices: Value, inside: bool = False) -> Value:
        operands = ", ".join(map(str, [item, self.pointing_to(item), *indices]))
        reached = item
        for index in indices[1:]:
            reached = reached.member(int(index.text) if reached.kind == "struct" else 0)
        typed = self.type._replace(text=reached.address(self.type.space))
        opcode = "getelementptr inbounds" if inside else "getelementptr"
        return self.code.operation(typed, opcode, operands).cast("bitcast", self.type)

    def load(
        self, item: Type, alignment: int = 0, *, volatile: bool = False, steady: bool = False
    ) -> Value:
        """`steady` is for memory that nothing changes while the kernel runs."""
        where = f"{self.pointing_to(item)}, align {alignment or item.alignment}"
        where += ", !invariant.load !{}" * steady
        return self.code.emit(item, f"load {'volatile ' * volatile}{item}, {where}")

    def store(self, value: Value, alignment: int = 0, *, volatile: bool = False) -> None:
        where = f"{self.pointing_to(value.type)}, align {alignment or value.type.alignment}"
        self.code.emit(VOID, f"store {'volatile ' * volatile}{value}, {where}")


class Code:
    """One function. `symbols` holds the text of all that its module defines or declares."""

    def __init__(self, symbols: dict[str, str]) -> None:
        self.symbols = symbols
        self.prologue: list[str] = []
        self.lines: list[str] = []
        self._numbers = itertools.count()

    def define(self, name: str, heading: str) -> None:
        self.symbols[name] = "\n".join([f"define {heading} {{", *self.prologue, *self.lines, "}"])

    def fresh_name(self) -> str:
        return f"t{next(self._numbers)}"

    def emit(self, result: Type, instruction: str) -> Value:
        name = "" if result.kind == "void" else f"%{self.fresh_name()}"
        self.lines.append(f"{name} = {instruction}" if name else instruction)
        return Value(self, result, name)

    def operation(self, result: Type, opcode: str, operands: str) -> Value:
        return self.emit(result, f"{opcode} {operands}")

    def binary(self, opcode: str, left: Value, right: Value) -> Value:
        return self.emit(left.type, f"{opcode} {left}, {right.text}")

    def number(self, type: Type, number: float) -> Value:
        return Value(self, type, type.literal(number))

    def assembled(self, whole: Type, parts: Sequence[Value]) -> Value:
        """A vector, an array or a struct from its parts; a scalar is its only part."""
        if not whole.members:
            return parts[0]
        value = Value(self, whole, "undef")
        for position, part in enumerate(parts):
            value = value.with_part(position, part)
        return value

    def call(self, result: Type, name: str, *arguments: Value) -> Value:
        if name not in self.symbols:
            parameters = ", ".join(argument.type.text for argument in arguments)
            self.symbols[name] = f"declare {result} @{name}({parameters})"
        return self.emit(result, f"call {result} @{name}({', '.join(map(str, arguments))})")

    def ptx(self, result: Type, text: str, *arguments: Value, pure: bool = False) -> Value:
        """An instruction of the GPU's own. Its operands are $0, $1 and so on, the result first."""
        given = [each.as_bits() if each.type == types.HALF else each for each in arguments]
        raw = types.I16 if result == types.HALF else result
        registers = [f"={_register(raw)}"] if result != VOID else []
        registers += [_register(each.type) for each in given] + ["~{memory}"] * (not pure)
        assembly = f'asm {"" if pure else "sideeffect "}"{{ {text}; }}", "{",".join(registers)}"'
        traits = "readnone" if pure else "convergent"
        call = f"call {raw} {assembly}({', '.join(map(str, given))}) nounwind {traits}"
        return self.emit(raw, call).cast("bitcast", result)

    @contextmanager
    def at_start(self) -> Iterator[None]:
        lines, self.lines = self.lines, self.prologue
        yield
        self.lines = lines

    def allocate(self, item: Type, alignment: int = 0) -> Value:
        typed = types.pointer(GENERIC)._replace(text=item.address(GENERIC))
        with self.at_start():
            place = self.emit(typed, f"alloca {item}, align {max(alignment, item.alignment)}")
            return place.cast("bitcast", types.pointer(GENERIC))

    def helper(self, name: str, write: Callable[..., Value | None], *arguments: Value) -> Value:
        """Call a function that `write` fills in. Only such a one may use `when` and `loop`.

        Its result, if it has one, is of the type of its first argument.
        """
        kinds = (f"{each.type.kind}{each.type.bits}_{each.type.space}" for each in arguments)
        name = "$".join(["sw", name, *kinds])
        if name not in self.symbols:
            inner = Code(self.symbols)
            taken = [Value(inner, each.type, f"%p{n}") for n, each in enumerate(arguments)]
            answer = write(*taken) or taken[0]
            inner.emit(VOID, f"ret {answer}")
            heading = f"internal {answer.type} @{name}({', '.join(map(str, taken))})"
            inner.define(name, f"{heading} alwaysinline convergent")
        return self.call(arguments[0].type, name, *arguments)

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        inside, after = self.fresh_name(), self.fresh_name()
        self.lines += [f"br {condition}, label %{inside}, label %{after}", f"{inside}:"]
        yield
        self.lines += [f"br label %{after}", f"{after}:"]

    @contextmanager
    def loop(self, condition: Callable[[], Value]) -> Iterator[None]:
        """A while loop. It is never unrolled: these are rare paths, and would slow the compile."""
        top, inside, after = self.fresh_name(), self.fresh_name(), self.fresh_name()
        self.lines += [f"br label %{top}", f"{top}:"]
        self.lines += [f"br {condition()}, label %{inside}, label %{after}", f"{inside}:"]
        yield
        self.lines += [f"br label %{top}{self.unrolling('disable')}", f"{after}:"]

    @contextmanager
    def counting(self, start: Value, end: Value, stride: Value | int = 1) -> Iterator[Value]:
        counter = Variable(start)
        with self.loop(lambda: counter.get().test("ult", end)):
            yield counter.get()
            counter.set(counter.get() + stride)

    def leave(self, value: Value) -> None:
        """Return early."""
        self.lines += [f"ret {value}", f"{self.fresh_name()}:"]

    def unrolling(self, how: str, count: int = 0) -> str:
        """What to append to the branch that repeats a loop."""
        name = f"!{len(self.symbols)}"
        setting = f'!"llvm.loop.unroll.{how}"' + (f", i32 {count}" if count else "")
        self.symbols[name] = f"{name} = distinct !{{{name}, !{{{setting}}}}}"
        return f", !llvm.loop {name}"

    def special_register(self, name: str) -> Value:
        return self.call(I32, f"llvm.nvvm.read.ptx.sreg.{name}")


class ConstantCode(Code):
    """Spells casts, addresses and arithmetic as expressions, which may initialise a variable."""

    def operation(self, result: Type, opcode: str, operands: str) -> Value:
        return Value(self, result, f"{opcode} ({operands})")

    def binary(self, opcode: str, left: Value, right: Value) -> Value:
        return self.operation(left.type, opcode, f"{left}, {right}")


class Variable:
    def __init__(self, first: Value) -> None:
        self._type, self._place = first.type, first.code.allocate(first.type)
        self.set(first)

    def get(self) -> Value:
        return self._place.load(self._type)

    def set(self, value: Value) -> None:
        self._place.store(value)


def _register(type: Type) -> str:
    return ({32: "f", 64: "d"} if type.kind == "float" else {16: "h", 32: "r", 64: "l"})[type.bits]
