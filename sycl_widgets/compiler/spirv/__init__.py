"""Reads and rewrites SPIR-V. Runs in the worker."""
