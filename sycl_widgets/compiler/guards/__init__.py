"""Turns an image's kernels into what a device runs: safe, stoppable, and able to report."""
