import pytest

from sycl_widgets.programs.prelude import prelude_of

SYCL = "#include <sycl/sycl.hpp>\n"
SWIZZLES = "#define SYCL_SIMPLE_SWIZZLES\n"
DPL = "#include <oneapi/dpl/execution>\n"


@pytest.mark.parametrize(
    ("text", "prelude"),
    [
        ("#include <vector>\nint main() {}", ""),
        (f"// {SYCL}/*\n{SYCL}*/", ""),
        ("/* a\n b */\n#include <vector>\n#define N 4\n  # include<sycl/sycl.hpp> // c\n", SYCL),
        ("#include <CL/sycl.hpp>\n", SYCL),
        ('#include "mine.hpp"\n', SYCL),
        (f"int x;\n{SYCL}", SYCL),
        (f"{SWIZZLES}#include <array>\n{SYCL}#define NDEBUG\n", SWIZZLES + SYCL),
        (f"#define NDEBUG\nint x;\n{SYCL}", f"#define NDEBUG\n{SYCL}"),
        (f"#define SYCL_A \\\n 1\n{SYCL}", f"#define SYCL_A  1\n{SYCL}"),
        (f"#define _MINE_H_\n{SYCL}", SYCL),
        (f"#if A\n{SWIZZLES}#endif\n{SYCL}", ""),
        (f'{SWIZZLES}#include "mine.hpp"\n', ""),
        (f"{DPL}{SYCL}", SYCL + DPL),
        (f"{SYCL}#define ONEDPL_A 0\n{DPL}", f"{SYCL}#define ONEDPL_A 0\n{DPL}"),
    ],
)
def test_the_lines_that_are_compiled_once(text, prelude):
    assert prelude_of(text) == prelude
