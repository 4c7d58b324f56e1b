"""Asks the real runtime and dpctl what selectors mean. Call these inside `run`."""

import json
import os

from sycl_widgets.backends.libraries import load_runtime


def runtime_ids(selector):
    """The simulated devices that the runtime lists under a ONEAPI_DEVICE_SELECTOR, by their ids.

    None if it refuses the value. This process must not have listed its devices yet.
    """
    simulated_only = os.environ["OCL_ICD_FILENAMES"].split(":")[0]
    load_runtime()
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.environ.update(ONEAPI_DEVICE_SELECTOR=selector, OCL_ICD_FILENAMES=simulated_only)
            from sycl_widgets._native.sycl_device import platforms

            uuids = [device.query("uuid") for devices in platforms() for device in devices]
            os.write(writer, json.dumps([_id_in(uuid) for uuid in uuids]).encode())
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as answer:
        text = answer.read()
    os.waitpid(child, 0)
    return json.loads(text) if text else None


def _id_in(uuid):
    return "opencl:" + ".".join(str(byte - 1) for byte in bytes.fromhex(uuid)[1:] if byte)
