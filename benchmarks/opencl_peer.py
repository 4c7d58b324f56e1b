"""PyOpenCL on the very driver that runs our CPU kernels."""

from __future__ import annotations

import os
import warnings
from typing import Any

import pyopencl as cl
from numpy.typing import NDArray

import sycl_widgets as sw

os.environ["PYOPENCL_NO_CACHE"] = "1"
warnings.simplefilter("ignore", cl.CompilerWarning)


class OpenClPeer:
    def __init__(self, source: str) -> None:
        version = sw.Device("cpu").info["driver_version"]
        devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
        self.context = cl.Context([next(d for d in devices if d.driver_version.strip() == version)])
        self.queue = cl.CommandQueue(self.context)
        program = cl.Program(self.context, source).build("-cl-std=CL3.0")
        self.kernels = {kernel.function_name: kernel for kernel in program.all_kernels()}

    def local(self, size: int) -> cl.LocalMemory:
        return cl.LocalMemory(size)

    def upload(self, array: NDArray[Any]) -> cl.Buffer:
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        return cl.Buffer(self.context, flags, hostbuf=array)

    def download(self, buffer: cl.Buffer, like: NDArray[Any]) -> NDArray[Any]:
        host = like.copy()
        cl.enqueue_copy(self.queue, host, buffer)
        return host
