#!/usr/bin/env bash
# make install from the tarball and from a clone, the Debian package, the wheel and pip, each used from outside the checkout.
set -euo pipefail
packaging/test-install
