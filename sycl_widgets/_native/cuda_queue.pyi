from collections.abc import Mapping

from sycl_widgets._native.cuda_context import CudaContext
from sycl_widgets._native.queue import Queue

class CudaQueue(Queue):
    def __init__(self, context: CudaContext, green: int, limits: Mapping[str, object]) -> None: ...
