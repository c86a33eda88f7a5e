"""`python -m derive` is the `derive` command."""

import os
import sys

from derive.cli import main

if __name__ == "__main__":
    # Python puts the working folder first, where a user's theorems.py would hide the library. The script does not.
    if not sys.flags.safe_path and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]
    main(prog_name="derive")
