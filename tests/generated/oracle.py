"""What a kernel should do: its own text, compiled by g++ and run one work-item at a time."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

from tests.generated.writing.dialects import TYPES

_VERDICTS = ("valid", "bounds", "other")
_Triple = ctypes.c_size_t * 3


class _Argument(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_size_t), ("shape", _Triple))


class Oracle:
    def __init__(self, kernels):
        defined = [kernel for kernel in kernels if "undefined" not in kernel.slips]
        text = '#include "languages.hpp"\n' + TYPES + "".join(map(_with_caller, defined))
        shim = Path(__file__).with_name("shim")
        with tempfile.TemporaryDirectory() as folder:
            library = Path(folder, "oracle.so")
            options = ["-std=c++17", "-w", "-shared", "-fPIC", "-fno-gnu-unique", f"-I{shim}"]
            command = ["g++", *options, "-o", library, "-xc++", "-"]
            subprocess.run(command, input=text, text=True, check=True)
            self._library = ctypes.CDLL(str(library))

    def run(self, kernel):
        """Returns the verdict, and what the arguments hold afterwards if it is "valid"."""
        if "undefined" in kernel.slips:
            return "undefined", []
        arrays = [argument.data.copy() for argument in kernel.arguments]
        given = [_Argument(each.ctypes.data, each.nbytes, _padded(each.shape)) for each in arrays]
        verdict = self._library.run(
            self._library[f"call_{kernel.name}"],
            (_Argument * len(given))(*given),
            len(given),
            _padded(kernel.launch.size),
            _padded(kernel.launch.group),
        )
        return _VERDICTS[verdict], arrays


def _padded(shape):
    return _Triple(*(*shape, 1, 1, 1)[:3])


def _with_caller(kernel):
    place = ["{}"] * len(kernel.launch.parameters(kernel.dialect))
    given = [f"Given<Record>{{machine::arguments[{n}]}}" for n in range(len(kernel.arguments))]
    call = f"{kernel.name}({', '.join(place + given)});"
    return f'{kernel.text}extern "C" void call_{kernel.name}() {{ {call} }}\n'
