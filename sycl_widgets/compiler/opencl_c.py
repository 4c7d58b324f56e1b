"""Compiles OpenCL C into images, by way of SPIR-V. Runs in the worker."""

from __future__ import annotations

from dataclasses import replace

from sycl_widgets.compiler import wrapper
from sycl_widgets.compiler.diagnostics import errors, in_users_terms, parse_log, render, user_files
from sycl_widgets.compiler.inputs import Inputs, refuse_if_large
from sycl_widgets.compiler.intel import opencl_front_end
from sycl_widgets.compiler.intel.file_watch import watching
from sycl_widgets.compiler.signature import Build
from sycl_widgets.compiler.source import Source
from sycl_widgets.compiler.spirv.loading import load_spirv
from sycl_widgets.errors import CompileError

_SYNONYMS = {"-ffast-math": "-cl-fast-relaxed-math"}
_CLANG_OPTIONS = [
    # Unless fp64 is named, the built-in functions of doubles are missing, and floats' stand in.
    "-cl-ext=+all,+cl_khr_fp64,+__opencl_c_fp64",
    "-nostdsysteminc",
    # Left alone, it would use extensions that few drivers know, even for plain code.
    "-spirv-ext=-all,+SPV_INTEL_subgroups,+SPV_EXT_shader_atomic_float_add,"
    "+SPV_EXT_shader_atomic_float_min_max,+SPV_KHR_integer_dot_product,+SPV_KHR_bit_instructions",
    "-Wuninitialized",
]


def compile_opencl(source: Source) -> Build:
    assert isinstance(source.text, str)
    macros = [option for option in source.options if option.startswith(("-D", "-U"))]
    # The debug information is where the parameters' types are read from.
    options, clang_options = ["-g", "-s", "/sycl_widgets/main.cl"], list(_CLANG_OPTIONS)
    for given in source.options:
        option = _SYNONYMS.get(given, given)
        if option.startswith(("-I", "-iquote", "--embed-dir=", "-W", "-O")):
            clang_options.append(option)
        elif option not in macros:
            if not opencl_front_end.is_opencl_option(option):
                raise CompileError(
                    f"OpenCL C has no option {option}. It takes -D, -U, -I, -w, -W..., "
                    "-ffast-math and those of clBuildProgram, such as -cl-std=CL1.2."
                )
            options.append(option)
    if not any(option.startswith("-cl-std=") for option in options):
        options.append("-cl-std=CL3.0")
    text = "\n\n".join([*wrapper.macro_lines(macros), f'#include "{wrapper.SOURCE_PATH}"'])
    (log, code), inputs = watching(
        lambda texts: opencl_front_end.run(text, texts, options, clang_options),
        {**source.headers, wrapper.SOURCE_PATH: source.text},
        source.options,
    )
    inputs |= Inputs(source.headers)
    refuse_if_large(inputs.headers)
    files = user_files(wrapper.SOURCE_PATH, source.name, source.text, inputs.headers)
    diagnostics = in_users_terms(parse_log(log), files, {})
    said = render(diagnostics, files)
    if code is None or errors(diagnostics):
        raise CompileError(said if errors(diagnostics) else " ".join(log.split())[-2000:])
    built = load_spirv(code, source.name, {path: file.text for path, file in files.items()})
    return replace(built, warnings="\n".join(filter(None, [said, built.warnings])), inputs=inputs)
