#!/usr/bin/env bash
# The remote source against a real S3 gateway, which the test starts on loopback.
set -euo pipefail
if ! command -v weed >/dev/null; then
    PATH=$PATH:$(scripts/conda-env seaweedfs seaweedfs)/bin
fi
BUILD=build sh test/remote/test_seaweedfs.sh
