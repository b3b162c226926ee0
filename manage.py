#!/usr/bin/env python3
"""The `beforehand` command, from a checkout."""

import sys

from beforehand.cli import main

if __name__ == "__main__":
    sys.exit(main())
