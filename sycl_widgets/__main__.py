"""`python -m sycl_widgets` is the `sycl-widgets` command."""

import sys

from sycl_widgets.cli import main

if __name__ == "__main__":
    sys.exit(main())
