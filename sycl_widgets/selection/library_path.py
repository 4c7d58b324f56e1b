"""What a child program linked against the wheels needs in order to find the selected device.

With ONEAPI_DEVICE_SELECTOR set to an OpenCL device, the runtime loads the wheel's libOpenCL before
the libraries that it depends on, and it cannot find those by itself.
"""

from __future__ import annotations

import contextlib
import functools
import os
import zlib
from pathlib import Path

from sycl_widgets.backends import libraries

_LIBRARY_PATH = "LD_LIBRARY_PATH"


def library_variables() -> dict[str, str]:
    folders = os.environ.get(_LIBRARY_PATH, "").split(os.pathsep)
    if (support := str(_support_folder())) not in folders:
        folders.append(support)
    return {
        libraries.DRIVERS_VARIABLE: libraries.driver_list(),
        _LIBRARY_PATH: os.pathsep.join(filter(None, folders)),
    }


def _support_folder() -> Path:
    """A folder of links to just those libraries.

    The wheels' own folder can hold much else, such as conda's libstdc++ and libtinfo, which would
    break unrelated programs if it were on their library path.
    """
    folder = _folder_in_cache()
    try:
        if not (folder / libraries.SUPPORT_LIBRARIES[-1]).exists():
            folder.mkdir(parents=True, exist_ok=True)
            for library in libraries.SUPPORT_LIBRARIES:
                with contextlib.suppress(FileExistsError):
                    (folder / library).symlink_to(libraries.library_dir() / library)
    except OSError:
        return libraries.library_dir()
    return folder


@functools.cache
def _folder_in_cache() -> Path:
    import platformdirs

    installation = f"{zlib.crc32(os.fsencode(libraries.library_dir())):08x}"
    return platformdirs.user_cache_path("sycl_widgets") / "support-libraries" / installation
