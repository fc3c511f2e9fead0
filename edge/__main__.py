"""`python -m hemlight` is the `hemlight` command."""

import sys

from hemlight.cli import main

sys.exit(main())
