"""What child processes get, judged by the UUIDs that the simulated driver gives every tile."""

import json
import textwrap

import pytest

from tests.simulated_driver import run

HELPERS = """
import os, subprocess, sys, warnings
from sycl_widgets import selection

def uuid(device):
    return str(sw.Device(device).handle.facts.uuid)

def output(*command, **variables):
    environment = {**os.environ, **variables} if variables else None
    return subprocess.check_output(command, env=environment, text=True)

def python(code, **variables):
    return json.loads(output(sys.executable, "-c", code, **variables))

def view():
    return [sw.active_device().id, [[d.id, uuid(d)] for d in sw.devices()]]

VIEW = '''
import json, sycl_widgets as sw
roots = [[d.id, str(d.handle.facts.uuid)] for d in sw.devices()]
print(json.dumps([sw.active_device().id, roots]))
'''
"""


def observe(code, **variables):
    return run(HELPERS + textwrap.dedent(code), **variables)


def test_a_cpp_program_gets_the_device_or_its_nearest_ancestor(sycl_program):
    nearest = {
        "opencl:4": "opencl:4",
        "opencl:5": "opencl:5",
        "opencl:1.2": "opencl:1.2",
        "opencl:0.1.3": "opencl:0.1.3",
        "opencl:0/affinity=numa/1": "opencl:0.1",
        "opencl:0/affinity=numa/1/affinity=l3_cache/2": "opencl:0.1.2",
        "opencl:3/parts=2/1": "opencl:3",
        "opencl:3.1/units=2/0": "opencl:3.1",
        "opencl:5/counts=1/0": "opencl:5",
    }
    rows = observe(f"""
        result = []
        for name, ancestor in {nearest}.items():
            sw.select(name)
            given = output({sycl_program!r}).split()
            result.append([selection.child_selector(sw.Device(name)), given == [uuid(ancestor)]])
    """)
    assert rows == [[ancestor, True] for ancestor in nearest.values()]


def test_the_user_is_told_once_of_an_ancestor():
    (told,) = observe("""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for name in ("opencl:0.1", "opencl:3/parts=2/0", "opencl:3/parts=2/1") * 2:
                sw.select(name)
        result = [str(warning.message) for warning in caught]
    """)
    assert "get all of opencl:3." in told


@pytest.mark.parametrize(
    "restriction",
    ["opencl:4,1", "*:cpu", "opencl:1.2,0.1,1.0", "opencl:0.*.*", "*:*;!*:cpu", "opencl:0.1,0,0.1"],
)
def test_a_restriction_is_neither_widened_nor_misnumbered(sycl_program, restriction):
    given, expected, restored = observe(
        f"""
        given, expected = [], []
        for device in (*sw.devices(), *sw.devices("*:*.*").take(2)):
            sw.select(device)
            given.append(output({sycl_program!r}).split())
            expected.append([uuid(device)])
        sw.select(None)
        result = given, expected, os.environ["ONEAPI_DEVICE_SELECTOR"]
        """,
        ONEAPI_DEVICE_SELECTOR=restriction,
    )
    assert len(expected) >= 2
    assert given == expected
    assert restored == restriction


def test_a_restriction_stays_if_the_real_name_cannot_be_found_out():
    variable, told = observe(
        """
        sys.executable = "/bin/false"
        with warnings.catch_warnings(record=True) as caught:
            sw.select("opencl:1")
        result = os.environ["ONEAPI_DEVICE_SELECTOR"], str(caught[0].message)
        """,
        ONEAPI_DEVICE_SELECTOR="opencl:1,4",
    )
    assert variable == "opencl:1,4"
    assert "keep that setting" in told


@pytest.mark.parametrize(
    ("variables", "name"),
    [({}, "opencl:3/units=4/2"), ({"ONEAPI_DEVICE_SELECTOR": "opencl:0.1,1,4"}, "opencl:1.2")],
)
def test_children_and_grandchildren_see_the_same_ids_and_selection(variables, name):
    parent, *descendants = observe(
        f"""
        sw.select({name!r})
        relay = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {{VIEW!r}}])"
        result = [view(), python(VIEW)] + [
            python(f"import sycl_widgets as sw; sw.{{call}}(); {{relay}}")
            for call in ("devices", "active_device")
        ]
        """,
        **variables,
    )
    assert parent[0] == name
    assert descendants == [parent] * 3


def test_a_child_can_reset_what_it_inherited():
    assert observe("""
        sw.select("opencl:4")
        result = python('''
        import json, os, sycl_widgets as sw
        sw.select(None)
        print(json.dumps([sw.active_device().id, os.environ.get("ONEAPI_DEVICE_SELECTOR")]))
        ''')
    """) == ["opencl:0", None]


def test_a_child_that_used_dpctl_first_stays_on_the_device_and_says_so():
    child, gpu = observe("""
        sw.select("opencl:4")
        result = python('''
        import dpctl, json, pytest
        dpctl.get_devices()
        import sycl_widgets as sw
        with pytest.warns(sw.SyclWarning, match="another library listed the devices first"):
            device = sw.active_device()
        print(json.dumps([device.handle.facts.uuid, sw.selection.child_selector(device)]))
        '''), uuid("opencl:4")
    """)
    assert child == [gpu, "opencl:4"]


def test_a_restriction_put_on_the_child_outranks_the_selection():
    child, tile = observe("""
        sw.select("opencl:4")
        result = python(VIEW, ONEAPI_DEVICE_SELECTOR="opencl:1.1"), uuid("opencl:1.1")
    """)
    assert child == ["opencl:0", [["opencl:0", tile]]]


@pytest.mark.parametrize(
    "record",
    [
        "{",
        "[]",
        json.dumps(
            {
                "host": "another host",
                "device": "opencl:4",
                "narrowed": {"ONEAPI_DEVICE_SELECTOR": [None, "opencl:4"]},
            }
        ),
    ],
)
def test_a_record_that_is_not_from_here_widens_nothing(record):
    names = run(
        "result = [d.name for d in (sw.active_device(), *sw.devices())]",
        ONEAPI_DEVICE_SELECTOR="opencl:4",
        SYCL_WIDGETS_SELECTION=record,
    )
    assert names == ["Simulated Arc"] * 2


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_multiprocessing_starts_on_the_current_selection(method):
    seen = observe(f"""
        import multiprocessing
        sys.modules["__main__"].__dict__.pop("__file__")
        result = []
        for name in ("opencl:1.2", "opencl:3/units=8/1", None):
            sw.select(name)
            with multiprocessing.get_context({method!r}).Pool(1) as pool:
                result.append(pool.apply(sw.active_device).id)
    """)
    assert seen == ["opencl:1.2", "opencl:3/units=8/1", "opencl:0"]


@pytest.mark.parametrize(
    "gone",
    ["multiprocessing.current_process()._config", "multiprocessing.context.get_spawning_popen"],
)
def test_without_the_way_to_a_fork_server_selecting_works_and_says_so_once(gone):
    (told,), child = observe(f"""
        import multiprocessing
        del {gone}
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for name in ("opencl:1.2", None, "opencl:4"):
                sw.select(name)
        result = [str(warning.message) for warning in caught], python(VIEW)[0]
    """)
    assert "fork server" in told
    assert "get_context('spawn')" in told
    assert child == "opencl:4"


def test_a_worker_can_be_given_the_same_devices_whatever_was_set_since():
    parent, worker = observe(
        """
        from sycl_widgets.backends.inheritance import environment_with_same_devices
        parent = view()
        sw.select("opencl:1")
        os.environ["ONEAPI_DEVICE_SELECTOR"] = "*:cpu"
        command = [sys.executable, "-c", VIEW]
        worker = subprocess.check_output(command, env=environment_with_same_devices())
        result = parent, json.loads(worker)
        """,
        ONEAPI_DEVICE_SELECTOR="opencl:1,4",
    )
    assert worker == parent


def test_children_get_no_library_folder_but_the_few_links(tmp_path):
    folder, names = observe(
        """
        sw.select("cpu")
        folder = os.environ["LD_LIBRARY_PATH"]
        result = folder, sorted(os.listdir(folder))
        """,
        XDG_CACHE_HOME=str(tmp_path),
        LD_LIBRARY_PATH="",
    )
    assert folder.startswith(str(tmp_path))
    assert names == ["libimf.so", "libintlc.so.5", "libirng.so", "libsvml.so"]


@pytest.mark.parametrize(("visible", "expected"), [(None, "1"), ("3, GPU-5a,0", "GPU-5a")])
def test_a_cuda_device_is_named_among_the_visible_ones(monkeypatch, visible, expected):
    from sycl_widgets.backends import inheritance

    restrictions = {"ONEAPI_DEVICE_SELECTOR": None, "CUDA_VISIBLE_DEVICES": visible}
    start = inheritance.start()._replace(restrictions=restrictions)
    monkeypatch.setattr(inheritance, "start", lambda: start)
    assert inheritance.narrowing_for("cuda:1") == {
        "CUDA_VISIBLE_DEVICES": expected,
        "ONEAPI_DEVICE_SELECTOR": "cuda:0",
    }
