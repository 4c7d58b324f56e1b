"""Seeded random selectors, answered by us, by the real runtime and by dpctl."""

import dataclasses
import itertools
import random

import pytest

from tests.simulated_driver import WORKSTATION, run

# The oracles tell devices apart by their UUIDs, which only those that run SYCL report.
MACHINE = {
    platform: [dataclasses.replace(device, runs_sycl=True) for device in devices]
    for platform, devices in WORKSTATION.items()
}
REAL_CPU = "opencl:5"


def ask_runtime_and_us(selectors):
    """For each selector, both answers as ids; None is a refusal."""
    return run(
        f"""
        from tests.simulated_driver.oracles import runtime_ids

        def our_ids(selector):
            try:
                return [d.id for d in sw.devices(selector) if d.root.id != {REAL_CPU!r}]
            except sw.SelectorError:
                return None

        theirs = [runtime_ids(selector) for selector in {selectors!r}]
        result = list(zip(theirs, map(our_ids, {selectors!r})))
        """,
        MACHINE,
    )


def random_selector(rng):
    def device():
        if rng.random() < 0.3:
            return rng.choice(["cpu", "gpu"])
        # The grammar has no number after a wildcard.
        depth = rng.choice([1, 1, 2, 2, 3])
        numbers = [str(rng.choice([0, 0, 1, 1, 2, 3, 4, 7])) for _ in range(rng.randint(0, depth))]
        return ".".join(numbers + ["*"] * (depth - len(numbers)))

    def backend():
        return rng.choice(["*", "*", "opencl", "opencl", "OpenCL", "level_zero", "hip"])

    accepts = [
        f"{backend()}:{','.join(device() for _ in range(rng.randint(1, 3)))}"
        for _ in range(rng.randint(0, 3))
    ]
    discards = [
        f"!{backend()}:{rng.choice(['cpu', 'gpu', 'cpu,gpu', '*'])}"
        for _ in range(rng.choice([0, 0, 1, 2]) if accepts else 1)
    ]
    terms = accepts + discards
    if rng.random() < 0.1:
        rng.shuffle(terms)
    # The semicolon keeps it from also being a filter string, which the runtime knows nothing of.
    return ";".join(terms) + ";"


def test_random_selectors_mean_what_they_mean_to_the_runtime():
    rng = random.Random(3)
    selectors = [random_selector(rng) for _ in range(500)]
    answers = ask_runtime_and_us(selectors)
    for selector, (theirs, ours) in zip(selectors, answers, strict=True):
        if ours is None:
            # The runtime overlooks a mistake if the terms before it leave no driver to load.
            assert not theirs, selector
        else:
            # It lists a sub-device again for each term that names it.
            assert ours == list(dict.fromkeys(theirs)), selector
    assert sum(theirs is None for theirs, _ in answers) > 5
    assert len({tuple(theirs or ()) for theirs, _ in answers}) > 100


def test_we_follow_the_grammar_where_the_runtime_does_not():
    quirks = {
        "opencl:gpu;!opencl:1": [[], ["opencl:0", "opencl:4"]],
        "opencl:0.*;!opencl:0.1": [[], ["opencl:0.0"]],
        "opencl:GPU": [[], ["opencl:0", "opencl:1", "opencl:4"]],
        "*:0x": [["opencl:0"], None],
        "*:fpga": [None, []],
        "*:0.1,0.1": [["opencl:0.1", "opencl:0.1"], ["opencl:0.1"]],
        "*:cpu.1": [[], ["opencl:3.1"]],
        "*:*.2": [None, ["opencl:1.2"]],
    }
    assert dict(zip(quirks, ask_runtime_and_us(list(quirks)), strict=True)) == quirks


@pytest.fixture(scope="module")
def from_dpctl():
    pytest.importorskip("dpctl")
    rng = random.Random(3)
    fields = (["", "opencl", "level_zero"], ["", "cpu", "gpu"], ["", *"012356"])
    singles = [
        ":".join(order)
        for choice in itertools.product(*fields)
        for order in itertools.permutations(filter(None, choice))
        if order
    ]
    # dpctl miscounts numbers after a matched alternative, so only the first may have one.
    plain = [single for single in singles if not any(map(str.isdigit, single))]
    lists = [f"{rng.choice(singles)},{rng.choice(plain)}" for _ in range(300)]
    return run(
        f"""
        from sycl_widgets.selectors import parse
        ours = sw.devices()
        import dpctl

        def name(make, text):
            try:
                return make(text).name.strip()
            except (sw.DeviceNotFoundError, dpctl.SyclDeviceCreationError):
                return None

        def forms(device):
            flags = [(b, t) for b in (True, False) for t in (True, False)]
            return [device.filter_string, *(device.get_filter_string(*f) for f in flags)]

        # A list that is also a ONEAPI_DEVICE_SELECTOR is read as that first.
        lists = [t for t in {lists!r} if parse(t).readings[0][-1] == parse(t).readings[-1][-1]]
        texts = {singles!r} + lists
        result = dict(
            picks={{t: [name(dpctl.SyclDevice, t), name(sw.Device, t)] for t in texts}},
            their_forms=[forms(d) for d in dpctl.get_devices()],
            our_forms=[forms(d) for d in ours],
            round_trips=[sw.Device(text) is d for d in ours for text in forms(d)],
            defaults=[dpctl.SyclDevice().name, sw.Device().name],
        )
        """,
        MACHINE,
    )


def test_filter_strings_pick_what_dpctl_picks(from_dpctl):
    picks = from_dpctl["picks"]
    assert {text: names for text, names in picks.items() if names[0] != names[1]} == {}
    assert len(picks) > 400
    assert len({theirs for theirs, _ in picks.values()}) == 7  # each device, and none


def test_all_four_forms_are_dpctls_and_round_trip(from_dpctl):
    assert from_dpctl["our_forms"] == from_dpctl["their_forms"]
    assert from_dpctl["our_forms"][4] == ["opencl:gpu:2", "opencl:gpu:2", "opencl:4", "gpu:2", "4"]
    assert from_dpctl["round_trips"] == [True] * 30


def test_the_default_device_is_dpctls(from_dpctl):
    assert from_dpctl["defaults"] == ["Simulated Max 1550"] * 2
