"""A kernel's arrays, laid out in one block of the device's memory with canaries around them."""

from types import SimpleNamespace

import numpy as np

import sycl_widgets as sw

_MARGIN = 8192  # in words, as all sizes here
_GAPS = (0, 0, 4, 64)  # with none, the end of one array is the start of the next
_ALIGNMENT = 4


class Arena:
    def __init__(self, kernel, device):
        chance = np.random.default_rng(kernel.seed)
        self._kernel, self.places, end = kernel, {}, _MARGIN
        for name, _, data, role in kernel.arguments:
            if role in ("input", "output"):
                start = end + -end % _ALIGNMENT + int(chance.choice(_GAPS))
                end = start + data.size
                self.places[name] = slice(start, end)
        self.before = chance.integers(1, 2**32, end + _MARGIN, "u4")
        for name, _, data, _ in kernel.arguments:
            if name in self.places:
                self.before[self.places[name]] = data.ravel()
        self._block = sw.asarray(self.before, device=device)
        self._is_cuda = is_cuda(device)

    def arguments(self, dtypes):
        return [self._argument(each, dtypes) for each in self._kernel.arguments]

    def contents(self):
        return self._block.numpy()

    def _argument(self, argument, dtypes):
        name, _, data, role = argument
        if role == "local":
            return sw.local(data.shape, data.dtype)
        if role == "value":
            return data.view(dtypes[name])[0] if data.ndim else int(data)
        place = self.places[name]
        if not self._is_cuda:
            return np.from_dlpack(self._block)[place].reshape(data.shape)
        from cuda.core.utils import StridedMemoryView

        # A NumPy array would be copied to the GPU, and leave its canaries behind.
        whole = StridedMemoryView.from_dlpack(self._block, stream_ptr=-1)
        part = {"data": (whole.ptr + 4 * place.start, False), "shape": data.shape, "typestr": "<u4"}
        return SimpleNamespace(__cuda_array_interface__={**part, "version": 3}, owner=whole)


def is_cuda(device):
    return device.root.id.startswith("cuda")
