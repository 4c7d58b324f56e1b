import pytest

import sycl_widgets as sw


@pytest.fixture(autouse=True)
def on_the_cpu():
    """Unless a test asks for another device, even where the default one is a GPU."""
    with sw.using("cpu"):
        yield
