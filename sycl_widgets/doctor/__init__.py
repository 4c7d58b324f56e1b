"""Why a device is missing or cannot run kernels, and the step that brings it back."""

from sycl_widgets.doctor.examination import examine
from sycl_widgets.doctor.findings import Finding, Report

__all__ = ["Finding", "Report", "examine"]
