import pytest

from sycl_widgets.presentation.units import readable_bytes, readable_rate, readable_seconds


@pytest.mark.parametrize(
    ("count", "text"),
    [
        (0, "0 B"),
        (1000, "1000 B"),
        (1536, "1.5 KiB"),
        (2**20 - 1, "1 MiB"),
        (25273532416, "23.5 GiB"),
        (2**64 - 1, "16 EiB"),
    ],
)
def test_bytes(count, text):
    assert readable_bytes(count) == text


def test_rates_and_times_round_into_the_next_unit():
    assert readable_rate(999.7e9, "FLOP/s") == "1 TFLOP/s"
    assert readable_rate(99.96e6, "B/s") == "100 MB/s"
    assert readable_seconds(7.214e-6) == "7.21 µs"
    assert readable_seconds(4000) == "4000 s"
