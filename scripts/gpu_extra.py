"""Prints the extra whose CuPy and PyTorch suit this machine's NVIDIA driver."""

import ctypes

version = ctypes.c_int()  # 12080 is CUDA 12.8
ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
print("test-cuda13" if version.value >= 13000 else "test-cuda12")
