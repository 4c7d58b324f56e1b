import dpctl
import dpnp
import pytest

import sycl_widgets as sw
from tests.simulated_driver import run


def test_a_device_has_one_queue_which_leads_back_to_it(sycl_device):
    queue = sycl_device.to_dpctl()
    assert isinstance(queue, dpctl.SyclQueue)
    assert queue == sycl_device.to_dpctl()
    assert queue.sycl_device.max_compute_units == sycl_device.max_compute_units
    for given in queue, queue.sycl_device, dpnp.empty(1).device:
        assert sw.Device(given) is sycl_device


def test_it_is_the_queue_of_dpnps_arrays_and_shares_the_context_of_ours(sycl_device):
    queue = sycl_device.to_dpctl()
    assert dpnp.ones(1).sycl_queue == queue
    assert dpctl.SyclQueue(sycl_device.queue.capsule()).sycl_context == queue.sycl_context


def test_select_and_using_take_what_dpctl_made(cpu):
    with sw.using(dpctl.SyclQueue("cpu")) as device:
        assert device is cpu
    try:
        sw.select(dpctl.SyclDevice("cpu"))
        assert sw.selection.selected() is cpu
    finally:
        sw.select(None)


def test_a_sub_device_of_dpctl_is_refused_with_a_name_that_works(cpu):
    theirs = dpctl.SyclDevice("cpu").create_sub_devices(partition=1)[0]
    with pytest.raises(sw.DeviceNotFoundError, match=f"{cpu.id}/units=1/0"):
        sw.Device(dpctl.SyclQueue(theirs))


def test_each_of_many_devices_is_told_apart():
    ours, theirs = run(
        "import dpctl\n"
        "result = [d.id for d in sw.devices()], [sw.Device(d).id for d in dpctl.get_devices()]"
    )
    assert len(ours) > 4
    assert theirs == ours
