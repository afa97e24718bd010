"""The keyword arguments that every function takes: limits, keys, and how to reach a URL."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from ._arguments import integer, milliseconds, text
from ._cache import FooterCache
from ._errors import new_error
from ._keys import Keys
from ._library import FOLDER, Handle, constants, native


class Settings(TypedDict, total=False):
    """None stands for the default, which <creak/scan.h> and <creak/remote.h> give. Times are in seconds."""

    max_footer_bytes: int | None
    max_page_bytes: int | None
    max_depth: int | None
    max_memory_bytes: int | None
    max_findings: int | None
    trust_values: bool | None

    include: str | Iterable[str] | None  # patterns, written as in .gitignore
    exclude: str | Iterable[str] | None
    baseline: str | os.PathLike[str] | None
    cache: FooterCache | None
    filesystem: Any  # one of fsspec or pyarrow, in which the paths lie
    storage_options: Mapping[str, Any] | None  # for s3://, as pandas or Polars spell them; else for fsspec

    # For a file without a footer, under salvage and in a repair.
    schema: Any  # the columns, as text or as a pyarrow Schema
    schema_from: Any  # one source
    infer_schema: bool | None
    row_group_rows: int | None

    # For encrypted files.
    keys: Keys | None
    aad_prefix: str | bytes | None
    allow_plaintext: bool | None

    max_retries: int | None
    retry_delay: float | None
    connect_timeout: float | None
    stall_timeout: float | None
    read_ahead: int | None
    max_requests: int | None
    max_spool_bytes: int | None
    anonymous: bool | None
    path_style: bool | None
    region: str | None
    endpoint: str | None
    access_key_id: str | None
    secret_access_key: str | None
    session_token: str | None
    profile: str | None
    ca_file: str | os.PathLike[str] | None


REMOTE_OPTIONS, FIRST_TEXT_OPTION = constants("REMOTE_"), native.REMOTE_REGION
URL = re.compile(r"(https?|s3)://", re.IGNORECASE)


def check_names(function: str, settings: Mapping[str, object]) -> None:
    for name in settings:
        if name not in Settings.__annotations__:
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")


def new_remote(options: Mapping[str, Any]) -> Handle:
    """The connections and settings of one scan's URLs. Only the first loads libcurl."""
    try:
        native.load_remote(FOLDER)
    except OSError as error:
        advice = "install libcurl4-openssl-dev and build creak again"
        raise new_error(native.REASON_FEATURE_NOT_BUILT, f"URLs need libcreak-remote: {advice} ({error})") from None
    remote: Handle = native.remote_new()
    for name, value in options.items():
        if option := REMOTE_OPTIONS.get(f"{name}_ms"):
            native.remote_set(remote, option, milliseconds(name, value))
        elif (option := REMOTE_OPTIONS.get(name, REMOTE_OPTIONS.get(f"{name}_bytes", 0))) >= FIRST_TEXT_OPTION:
            native.remote_set_text(remote, option, text(name, value, is_path=name == "ca_file"))
        elif option:
            native.remote_set(remote, option, integer(name, value))
    return remote
