"""`python -m creak` and the `creak` command of a wheel. Both become the real tool, which lies beside the libraries."""

from __future__ import annotations

import os
import sys
from typing import NoReturn

from ._library import FOLDER


def main() -> NoReturn:
    os.execv(os.path.join(FOLDER, "creak"), ["creak", *sys.argv[1:]])


if __name__ == "__main__":
    main()
