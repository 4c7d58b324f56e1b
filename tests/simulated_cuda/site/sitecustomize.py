"""Stands in for the device file that NVIDIA's kernel driver makes."""

import os

_stat = os.stat


def stat(path, **options):
    return _stat("/dev/null" if str(path) == "/dev/nvidiactl" else path, **options)


os.stat = stat
