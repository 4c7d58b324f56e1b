from tests.simulated_driver import HUGE, run

# As version 0.1.0 writes it. It must open for good, so never renew it.
GROUP = b"""csycl_widgets.hardware.group
DeviceGroup
p0
((csycl_widgets.hardware.device
_unpickle
p1
(Vopencl:0/counts=1+2000/0
p2
Vgpu, Simulated Wafer, 1 compute unit, UUID 51010000000000000000000000000000
p3
tp4
Rp5
g1
(Vopencl:0/counts=1+2000/1
p6
Vgpu, Simulated Wafer, 2000 compute units, UUID 51010000000000000000000000000000
p7
tp8
Rp9
tp10
I2095
Vcounts=1+2000
p11
tp12
Rp13
."""


def test_a_stored_group_and_its_devices_open():
    code = f"""
        import pickle
        group = pickle.loads({GROUP!r})
        result = group == sw.devices("opencl:0/counts=1+2000/*"), group.remainder, group.recipe
    """
    assert run(code, HUGE) == [True, 2095, "counts=1+2000"]
