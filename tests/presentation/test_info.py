import sycl_widgets as sw
from sycl_widgets.presentation import describe_info, info_html, info_text
from tests import simulated_driver


def test_every_answer_of_the_driver_is_shown_once_but_those_about_a_gpu():
    device = sw.Device("cpu")
    facts = [fact for section in describe_info(device) for fact in section["facts"]]
    answers = [key for key in device.info if not key.startswith("gpu_")]
    assert sorted(fact["key"] for fact in facts) == sorted([*answers, "splits_on_offer"])
    text, html = info_text(device), info_html(device)
    assert "GPU" not in text
    assert all(fact["label"] in text and fact["label"] in html for fact in facts)


def test_units_and_odd_names():
    texts, html = simulated_driver.run(
        """
        from sycl_widgets.presentation import describe_info, info_html
        device = sw.Device("opencl:0")
        facts = [fact for section in describe_info(device) for fact in section["facts"]]
        result = {fact["label"]: fact["text"] for fact in facts}, info_html(device)
        """,
        simulated_driver.ODD_NAMES,
    )
    assert texts["Global memory size"] == "16 GiB"
    assert texts["Max clock frequency"] == "1.6 GHz"
    assert texts["Is available"] == "yes"
    assert "<img" not in html and "&lt;img" in html
