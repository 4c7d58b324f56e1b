"""Why a device is missing or cannot run kernels, and the step that brings it back."""

from sycl_widgets.doctor.examination import examine
from sycl_widgets.doctor.findings import Diagnosis, Finding

__all__ = ["Diagnosis", "Finding", "examine"]
