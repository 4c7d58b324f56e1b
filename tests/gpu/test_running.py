"""What only an NVIDIA GPU has to get right. The `device` fixture covers what all devices share."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sycl_widgets as sw
from tests.support.sources import SOURCES, load, which_multiprocessor

pytestmark = pytest.mark.gpu

UNCHECKED = f"k = sw.compile(open({str(SOURCES / 'nvidia.cpp')!r}).read(), checked=False)\n"


def multiprocessors(device):
    seen = np.zeros(1 << 22, np.int32)
    with sw.using(device):
        sw.compile(which_multiprocessor()).k[seen.size](seen)
    return set(np.unique(seen).tolist())


@pytest.mark.parametrize(
    "split", ["parts=2", "units=8", "counts=16+8+24", "parts=2/1/parts=2", "parts=2/0/counts=8+16"]
)
def test_slices_run_on_just_their_own_multiprocessors(split):
    slices = sw.devices(f"cuda:0/{split}/*")
    used = [multiprocessors(each) for each in slices]
    assert [len(numbers) for numbers in used] == [each.max_compute_units for each in slices]
    assert len(set().union(*used)) == sum(map(len, used))
    assert set().union(*used) <= multiprocessors(slices[0].parent_device)


def test_listing_describing_and_splitting_make_no_context(script):
    lines = script("""
        from cuda.bindings import driver
        gpu = sw.Device()
        info = gpu.info
        gpu.partition(parts=2)[0].partition(parts=2)
        sw.compile("SYCL_KERNEL void k(int *x) {}")
        print(gpu.id, 0 < info["free_memory"] <= info["global_mem_size"] * 1.1)
        print(driver.cuDevicePrimaryCtxGetState(0)[2])
    """)
    assert lines == ["cuda:0 True", "0"]


@pytest.mark.parametrize("size", [1, 4 << 20, (4 << 20) - 1, (37 << 20) + 13])
def test_copies_of_any_size_and_alignment(gpu, size):
    host = np.random.default_rng(size).integers(0, 256, size + 1, np.uint8)[1:]
    assert (sw.asarray(host).to("cpu").to(gpu).numpy() == host).all()


def test_large_copies_from_several_threads(gpu):
    def there_and_back(seed):
        host = np.random.default_rng(seed).random(3_000_000)
        return (sw.asarray(host, device=gpu).numpy() == host).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(there_and_back, range(12)))


@pytest.mark.parametrize("shape", [(5_000_011, 1, 3), (1009, 331, 211), (3, 4099, 4099), (1, 1, 7)])
def test_each_work_item_runs_once_however_many_turns_a_group_takes(gpu, shape):
    visits = np.zeros(shape, np.uint8)
    load("nvidia").count_visits[shape](visits)
    assert visits.min() == visits.max() == 1


def test_all_the_local_memory_and_no_more(gpu):
    def reverse(n):
        x = np.arange(n, dtype=float)
        load("nvidia").through_local[sw.nd_range(64, 64)](x, sw.local(3, "i1"), sw.local(n, float))
        return x

    most = (gpu.info["local_mem_size"] - 2048) // 8
    for n in (100, most, 7000):
        assert (reverse(n) == np.arange(n)[::-1]).all()
    with pytest.raises(sw.KernelError, match="bytes of local memory"):
        reverse(most + 1024)


@pytest.mark.parametrize(
    ("a", "b", "said"),
    [
        ((4, 9), (10, 5), "index 9 on axis 1 of 'a'"),
        ((4, 10), (7, 5), "index 7 on axis 0 of 'b'"),
        ((4, 10), (1, 5), "index 1 on axis 0 of 'b'"),
        ((3, 10), (10, 5), "index 3 on axis 0 of 'a'"),
        ((4, 10), (10, 4), "index 4 on axis 1 of 'b'"),
    ],
)
def test_checks_that_were_moved_out_of_a_loop_still_name_the_index(gpu, a, b, said):
    multiply, c = load("nvidia").multiply[4, 5], np.zeros((4, 5), "f4")
    with pytest.raises(sw.BoundsError, match=said):
        multiply(10, np.ones(a, "f4"), np.ones(b, "f4"), c)
    multiply(10, np.ones((4, 10), "f4"), np.ones((10, 5), "f4"), c)
    assert (c == 10).all()


def test_roots_and_ratios_are_rounded_as_numpy_rounds_them(gpu):
    x, y = np.random.default_rng(0).random((2, 100_000), np.float32) + 0.1
    expected = np.sqrt(x), y / x
    load("nvidia").root_and_ratio[x.size](x, y)
    assert np.array_equal([x, y], expected)


def test_device_time_leaves_out_the_pauses(gpu):
    x, add = sw.zeros(1, "f4"), load("nvidia").add_slowly[1]
    add(100, x)
    sw.wait()
    gpu.queue.start_timing()
    start = time.perf_counter()
    for _ in range(2):
        add(1_000_000, x)
        sw.wait()
        time.sleep(0.05)
    assert 1e-3 < gpu.queue.stop_timing() < time.perf_counter() - start - 0.1


def test_memory_goes_back_to_the_gpu(gpu):
    size = gpu.global_mem_size // 4
    for _ in range(8):
        sw.zeros(size, np.uint8)
    with pytest.raises(MemoryError, match="cannot allocate"):
        sw.empty(gpu.global_mem_size + 1, np.uint8)
    assert gpu.info["free_memory"] > 2 * size


def test_a_thread_keeps_the_context_that_it_had(gpu):
    from cuda.bindings import driver

    def work():
        with sw.using(gpu):
            x = np.zeros(5_000_000, "f4")
            load("nvidia").add_slowly[x.size](100, x)
        return x.min(), int(driver.cuCtxGetCurrent()[1])

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(work).result() == (1, 0)


def test_an_endless_unchecked_kernel_can_be_interrupted_and_data_saved(script):
    code = """
import signal
kept, big = sw.asarray(np.arange(4)), sw.asarray(np.ones(80_000_000))
flag = sw.zeros(1, "i4")
k.wait_for_flag(flag)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try: sw.wait()
except KeyboardInterrupt: print("interrupted")
print(kept.numpy(), big.numpy().sum())
del big
try: k.wait_for_flag(flag)
except sw.KernelError as error: print("wait_for_flag" in str(error))
sw.select("cpu")
x = np.zeros(1, "f4")
k.add_slowly[1](100, x)
print(x)
"""
    assert script(UNCHECKED + code) == ["interrupted", "[0 1 2 3] 80000000.0", "True", "[1.]"]


def test_a_poisoned_context_is_named_and_the_cpu_goes_on(script):
    code = """
lost, x = sw.zeros(100_000_000, "i4"), np.zeros(1, "f4")
k.write_far(1 << 44, lost)
for attempt in sw.wait, lost.numpy, lambda: k.add_slowly[1](100, x), lambda: sw.zeros(1 << 28):
    try: attempt()
    except sw.KernelError as error: print("poisoned" in str(error))
del lost
sw.select("cpu")
k.add_slowly[1](100, x)
sw.wait()
print(x, sw.Device("cuda:0").info["backend"])
"""
    assert script(UNCHECKED + code) == ["True"] * 4 + ["[1.] cuda"]


def test_a_guarded_kernel_neither_poisons_the_context_nor_runs_on(script):
    code = """
import signal
kept = sw.asarray(np.arange(4, dtype="i4"))
k.write_far(1 << 44, kept)
try: sw.wait()
except sw.BoundsError as error: print(f"index {1 << 44} of 'x'" in str(error))
k.wait_for_flag(sw.zeros(1, "i4"))
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try: sw.wait()
except KeyboardInterrupt: print("interrupted")
k.write_far(3, kept)
print(kept.numpy())
"""
    guarded = UNCHECKED.replace(", checked=False", "")
    assert script(guarded + code) == ["True", "interrupted", "[0 1 2 1]"]


def test_children_see_the_selected_gpu(script):
    lines = script("""
        import subprocess, warnings
        warnings.simplefilter("ignore")
        half = sw.Device("cuda:0/parts=2/1")
        sw.select(half)
        print(half.id, flush=True)
        for code in (
            "import sycl_widgets as sw; print(sw.zeros(1).device)",
            "from cuda.bindings import driver as d; d.cuInit(0); print(d.cuDeviceGetCount()[1])",
        ):
            subprocess.run([sys.executable, "-c", code], check=True)
    """)
    assert lines[1:] == [lines[0], "1"]


def test_a_child_forked_after_the_listing_is_told_to_spawn(script):
    lines = script("""
        sw.devices()
        if not os.fork():
            try: sw.zeros(1)
            except sw.SyclError as error: print("spawn" in str(error), flush=True)
            os._exit(0)
        os.wait()
    """)
    assert lines == ["True"]
