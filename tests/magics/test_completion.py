import pytest


@pytest.mark.parametrize(
    ("typed", "endings"),
    [
        ("%sycl_select c", ["pu"]),
        ("%%sycl_select 'g", ["pu"]),
        ("%sycl_info gpu:", ["0", "1", "2"]),
        ("%sycl_devices --flat opencl:cpu:", ["0", "1", "2"]),
        ("%sycl_select opencl:1.", ["0", "1", "2", "*"]),
        ("%sycl_select *:*;!*:c", ["pu"]),
        ("%sycl_select cpu,g", ["pu"]),
        ("%sycl_select opencl:2/", ["parts=", "units="]),
        ("%sycl_select opencl:3/affinity=nu", ["ma/"]),
        ("%sycl_select opencl:3/parts=3/", ["0", "1", "2", "*"]),
        ("%sycl_select opencl:4/", [""]),
        ("%sycl_select nonsense/", [""]),
        ("%sycl_select --", ["reset"]),
        ("%sycl_partition cpu --a", ["ffinity"]),
        ("%sycl_partition cpu --affinity=nu", ["ma"]),
        ("%%sycl_kernel --unchecked --fa", ["st-math"]),
        ("%%sycl_kernel --lang ", ["sycl", "opencl"]),
        ("x = 1\n%sycl_devices --t", ["ext"]),
    ],
)
def test_tab_continues_with_what_is_there(workstation_kernel, typed, endings):
    assert sorted(workstation_kernel.complete(typed)) == sorted(typed + end for end in endings)


def test_tab_makes_no_split_and_offers_those_made(workstation_kernel):
    kernel = workstation_kernel
    kernel.complete("%sycl_select opencl:2/units=4/")
    assert kernel.value("len(sw.Device('opencl:2').partitions)") == 0
    kernel.run("%sycl_partition opencl:2 --units 4")
    assert "%sycl_select opencl:2/units=4/1" in kernel.complete("%sycl_select ")


def test_any_magic_with_a_parser_gets_completion(workstation_kernel):
    kernel = workstation_kernel
    kernel.run("""
from IPython.core.magic import register_line_magic
from IPython.core.magic_arguments import argument, magic_arguments

@register_line_magic
@magic_arguments()
@argument("--on", metavar="SELECTOR")
@argument("statement", nargs="*")
def sycl_example(line): ...

a_long_name = 1
""")
    assert kernel.complete("%sycl_example --on g") == ["%sycl_example --on gpu"]
    assert "%sycl_example f(a_long_name" in kernel.complete("%sycl_example f(a_lo")
    assert "%sycl_select {a_long_name" in kernel.complete("%sycl_select {a_lo")
