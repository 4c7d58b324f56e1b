"""What Python answers to the selector box and the split pane."""

import pytest

from tests import simulated_driver

SELECTORS = ["gpu", "*:*;!*:gpu", "opencl:0.*.1", "opencl:3/parts=3/*", "cpu/units=8/1", "hip:0"]


@pytest.fixture(scope="module")
def answers():
    return simulated_driver.run(f"""
        from sycl_widgets.explorer.matching import match_selector, usable_matches
        from sycl_widgets.explorer.splitting import list_offers, preview_split

        def attempt(function, *arguments):
            try:
                return function(*arguments)
            except sw.SyclError as error:
                return {{"error": str(error)}}

        typed = "opencl:3/units=16/0/counts=1+2/1"
        result = {{"typing": [attempt(match_selector, typed[:n], False) for n in range(33)]}}
        result["splits left by typing"] = len(sw.Device("opencl:3").partitions)
        result["amounts"] = [
            attempt(preview_split, "opencl:3", "counts", amount)
            for amount in ("1,3", " 1 + 3 ", "", "x", "1/0/units=1", "9,9")
        ]
        result["examples"] = [
            preview_split(device.id, offer["way"], offer.get("example") or offer["choices"][0])
            for device in sw.devices()
            for offer in list_offers(device.id)["offers"]
        ]
        result["enter"] = [
            (match_selector(text, False), attempt(lambda: sw.Device(text).id))
            for text in ("cpu/counts=3+4/*", "cpu", "opencl:2", "opencl:gpu:4", "cpu/counts=3+4/1")
        ]
        result["ticked"] = [device.id for device in usable_matches("cpu/parts=2/*", False)]
        result["splits of the unusable"] = len(sw.Device("opencl:2").partitions)
        result["matches"] = [
            ([device.id for device in sw.devices(text, flat=flat)], match_selector(text, flat))
            for text in {SELECTORS}
            for flat in (False, True)
        ]
        sw.Device("opencl:3").partition(parts=6)
        result["past the parts"] = match_selector("opencl:3/units=2/7", False)
        result["no such child"] = attempt(match_selector, "opencl:3/parts=2/2", False)
    """)


def test_typing_makes_no_slices(answers):
    assert answers["typing"][-1]["summary"].startswith("Enter splits opencl:3 into 1 slice of 16")
    assert answers["splits left by typing"] == 0


def test_highlights_are_what_sw_devices_gives(answers):
    for expected, answer in answers["matches"]:
        assert answer["ids"] == expected
    assert answers["matches"][-1][1]["summary"] == "Matches no device."
    assert "children 0 to 1, not 2" in answers["no such child"]["error"]


def test_a_slice_that_a_split_by_parts_left_out_is_yet_to_be_made(answers):
    assert "Enter splits opencl:3 into 8 slices" in answers["past the parts"]["summary"]


def test_the_box_says_what_enter_will_do(answers):
    (split, first), (best, chosen), (unusable, _), (label, _), (made, last) = answers["enter"]
    assert split["summary"] == (
        "Matches 2 devices. Enter splits opencl:3 into 2 slices of 3 + 4 units, and selects "
        "number 0."
    )
    assert first == "opencl:3/counts=3+4/0"
    assert best["summary"] == f"Matches 3 devices. Enter selects {chosen}."
    assert made["summary"] == f"Matches 1 device. Enter selects {last}."
    assert "Enter selects nothing, as opencl:2 cannot run" in unusable["summary"]
    assert unusable["best"] is None
    assert "Did you mean 'opencl:4'" in label["summary"]


def test_ticking_takes_the_slices_that_can_run_kernels(answers):
    assert [id.split("/")[0] for id in answers["ticked"]] == ["opencl:3"] * 2 + ["opencl:5"] * 2
    assert all("/units=" in id for id in answers["ticked"])
    assert answers["splits of the unusable"] == 0


def test_amounts_as_people_type_them(answers):
    commas, pluses, *mistyped, too_many = answers["amounts"]
    assert commas == pluses
    assert commas["spans"] == [[0, 1 / 16], [1 / 16, 3 / 16]]
    assert all(answer["error"].startswith("Type whole numbers") for answer in mistyped)
    assert "add up to 18" in too_many["error"]


def test_each_offer_starts_on_an_amount_that_is_granted(answers):
    assert len(answers["examples"]) >= 10
    assert all(example["spans"] for example in answers["examples"])
