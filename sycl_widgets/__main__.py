"""`python -m sycl_widgets` is the `sycl-widgets` command."""

import sys

from sycl_widgets.cli import main

sys.exit(main())
