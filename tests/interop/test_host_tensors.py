import numpy as np
import pytest

import sycl_widgets as sw


class Tensor:
    """Speaks DLPack and nothing else."""

    def __init__(self, array, kind=1):
        self.array, self.kind = array, kind

    def __dlpack__(self, **options):
        if self.kind != 1:
            raise BufferError("not on the host")
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.kind, 0


def test_a_kernel_writes_into_a_tensor_whatever_its_strides(kernels, device):
    x = np.ones(4, "f4")
    kernels.twice[4](Tensor(x))
    kernels.twice[2](Tensor(x[::2]))
    assert x.tolist() == [4, 2, 4, 2]


def test_a_read_only_tensor_is_not_written(kernels):
    x = np.ones(4, "f4")
    x.flags.writeable = False
    with pytest.raises(TypeError, match="is read-only"):
        kernels.twice[4](Tensor(x))


def test_asarray_copies_a_tensor(device):
    assert sw.asarray(Tensor(np.arange(4)[::-1])).numpy().tolist() == [3, 2, 1, 0]


def test_a_tensor_that_cannot_be_shared_is_refused(kernels):
    with pytest.raises(TypeError, match=r"'x': this Tensor .* copy it to the host"):
        kernels.twice[1](Tensor(np.ones(1, "f4"), kind=10))
    with pytest.raises(TypeError, match=r"'x': .* through DLPack: .*byte order"):
        kernels.twice[1](Tensor(np.ones(1, ">f4")))
