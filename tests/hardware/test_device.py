"""Naming and describing devices: the real CPU, and simulated machines under the real runtime."""

import copy
import json
import pickle

import pytest

import sycl_widgets as sw
from tests.simulated_driver import ODD_NAMES, WORKSTATION, Simulated, run


def test_every_spelling_gives_one_object():
    cpu = sw.Device("cpu")
    label = f"[{cpu.backend}:cpu][{cpu.id}]"
    for name in (cpu, cpu.id, f"{cpu}", cpu.filter_string, " 'CPU' ", label):
        assert sw.Device(name) is cpu
    assert copy.deepcopy(cpu) is cpu
    assert (cpu.device_type, cpu.parent_device, cpu.root) == ("cpu", None, cpu)
    assert repr(cpu).startswith(f"<Device {cpu.id}: cpu, {cpu.name}, ")


@pytest.mark.parametrize("wrong", [0, b"cpu", ["cpu"], sw.DeviceGroup()])
def test_other_types_are_refused(wrong):
    with pytest.raises(TypeError, match="a Device or a string"):
        sw.Device(wrong)


def test_info_agrees_with_dpctl():
    dpctl = pytest.importorskip("dpctl")
    cpu = sw.Device("cpu")
    theirs, info = dpctl.SyclDevice(cpu.filter_string), json.loads(json.dumps(cpu.info))
    shared = {
        name: getattr(theirs, name)
        for name, answer in info.items()
        if not isinstance(answer, list) and isinstance(getattr(theirs, name, None), int | str)
    }
    assert len(shared) > 25
    shared["default_selector_score"] %= 1000
    shared["name"] = shared["name"].strip()
    assert {name: info[name] for name in shared} == shared
    assert info["architecture"].startswith(("x86_64", "intel_cpu"))
    assert info["sub_group_sizes"] == theirs.sub_group_sizes
    assert {"cpu", "fp64", "usm_device_allocations"} <= cpu.aspects == set(info["aspects"])


def test_a_refused_query_is_left_out_and_spoils_no_other():
    info = run("result = sw.Device('opencl:0').info")
    assert "global_mem_cache_size" not in info
    assert info["max_clock_frequency"] == 1600
    assert "gpu" in info["aspects"]


def test_platforms_and_numbers():
    assert run("result = [(p.backend, [d.id for d in p.devices]) for p in sw.platforms()]") == [
        ["opencl", ["opencl:0", "opencl:1"]],
        ["opencl", ["opencl:2"]],
        ["opencl", ["opencl:3", "opencl:4"]],
        ["opencl", ["opencl:5"]],
    ]


def test_the_best_match_is_one_that_can_run_kernels():
    machine = {"Old": [Simulated("Old GPU", runs_sycl=False), *WORKSTATION["Simulated Portable"]]}
    code = (
        "result = [sw.Device(s).id for s in (None, 'cpu', 'gpu')], sw.Device('0').unusable_reason"
    )
    best, reason = run(code, machine)
    assert best == ["opencl:2", "opencl:2", "opencl:0"]
    assert "USM" in reason


def test_the_ranking_does_not_depend_on_what_was_imported():
    pytest.importorskip("dpnp")
    code = """
        from sycl_widgets.backends.libraries import load_runtime
        load_runtime()
        import dpnp
        result = sw.Device("cpu").score
    """
    assert run(code, {}) == 300


def test_commas_are_a_union_and_not_a_preference():
    assert run("result = sw.Device('cpu,gpu').id") == "opencl:0"


def test_no_match_lists_what_there_is():
    cpu = sw.Device("cpu")
    with pytest.raises(sw.DeviceNotFoundError, match=f"(?s)'cpu:99'.*{cpu.id} +cpu.*%sycl_doctor"):
        sw.Device("cpu:99")
    assert len(sw.devices("cpu:99")) == 0


def test_an_old_label_without_its_brackets_suggests_the_device():
    code = """
        result = []
        for text in ("opencl:gpu:4", "opencl:cpu:3/parts=2/0", "opencl:gpu:3", "gpu:4"):
            try:
                sw.Device(text)
            except sw.DeviceNotFoundError as error:
                result.append(str(error))
    """
    gpu, sliced, *others = run(code)
    assert "Did you mean 'opencl:4'," in gpu
    assert "Did you mean 'opencl:3/parts=2/0'," in sliced
    assert ["Did you mean" in message for message in others] == [False, False]


@pytest.mark.parametrize(
    ("restriction", "words"),
    [("hip:*", "no SYCL device"), ("opencl:1", "nothing matches"), ("cpu", "cannot list")],
)
def test_a_restriction_is_named_when_it_may_be_the_cause(restriction, words):
    code = """
        try:
            sw.Device("cpu")
        except sw.SyclError as error:
            result = str(error)
    """
    message = run(code, ONEAPI_DEVICE_SELECTOR=restriction)
    assert words in message
    assert f"ONEAPI_DEVICE_SELECTOR='{restriction}'" in message


def test_a_drivers_odd_names_become_one_line_of_text():
    names = run("result = [d.name for d in sw.devices('gpu')]", ODD_NAMES)
    assert names[0].startswith("<img src=x")
    assert names[1] == "Caf\ufffd \ufffd\ufffd [31m GPU \u65e5\u672c"


def test_devices_sort_as_the_tree_shows_them():
    code = """
        ids = ["opencl:0", "opencl:0.0", "opencl:0.0.3", "opencl:0.1"]
        ids += ["opencl:3/units=1/2", "opencl:3/units=1/10", "opencl:4"]
        result = [d.id for d in sorted(map(sw.Device, reversed(ids)))] == ids
    """
    assert run(code)


def test_a_sub_device_has_no_filter_string():
    with pytest.raises(TypeError, match=r"use its \.id, '.*/units="):
        _ = sw.Device("cpu/parts=1/0").filter_string


def test_a_pickle_finds_the_same_slices_in_a_fresh_process():
    make = "group = sw.devices('opencl:3/counts=2+9/1/parts=2/*') + sw.devices('opencl:0.1.*')"
    data = run(f"import pickle; {make}; result = pickle.dumps({{d: d.id for d in group}}).hex()")
    code = f"""
        import pickle
        ids = pickle.loads(bytes.fromhex({data!r}))
        {make}
        result = [(ids[d], d.parent_device.id, hash(d) == hash(sw.Device(d.id))) for d in group]
    """
    found = run(code)
    assert found[1] == ["opencl:3/counts=2+9/1/units=4/1", "opencl:3/counts=2+9/1", True]
    assert found[-1] == ["opencl:0.1.3", "opencl:0.1", True]


def test_a_pickle_of_the_real_cpu_loads_in_a_fresh_process():
    data = run("import pickle; result = pickle.dumps(sw.Device('cpu/parts=1/0')).hex()", {})
    assert run(f"import pickle; result = pickle.loads(bytes.fromhex({data!r})).name", {})


def test_a_pickle_is_not_taken_for_another_card_of_the_same_model():
    twins = {"Twins": [Simulated("Twin"), Simulated("Twin")]}
    data = run("import pickle; result = pickle.dumps(sw.Device('opencl:0')).hex()", twins)
    code = f"""
        import pickle
        try:
            pickle.loads(bytes.fromhex({data!r}))
        except sw.DeviceNotFoundError as error:
            result = str(error)
    """
    assert "opencl:0 was pickled as" in run(code, twins, ONEAPI_DEVICE_SELECTOR="opencl:1")


def test_a_group_pickles_with_its_remainder():
    group = sw.Device("cpu").partition(counts=[1])
    loaded = pickle.loads(pickle.dumps(group))
    assert (loaded, loaded.remainder, loaded.recipe) == (group, group.remainder, "counts=1")


def test_any_text_names_devices_that_can_be_pasted_back_or_raises_a_selector_error():
    code = """
        from hypothesis import given, settings
        from tests.support.selector_texts import any_text

        result = 0

        @settings(derandomize=True, max_examples=600, deadline=None, database=None)
        @given(any_text)
        def check(text):
            global result
            try:
                best = sw.Device(text)
            except (sw.SelectorError, sw.DeviceNotFoundError):
                best = None
            try:
                found = sw.devices(text)
            except (sw.SelectorError, sw.DeviceNotFoundError):
                found = []
            assert best in found if found else best is None
            assert all(sw.Device(device.id) is device for device in found)
            result += bool(found)

        check()
    """
    assert run(code) > 50


def test_listing_imports_nothing_slow():
    slow = ["numpy", "IPython", "importlib.metadata", "difflib"]
    assert run(f"import sys; sw.devices(); result = [m for m in {slow} if m in sys.modules]") == []
