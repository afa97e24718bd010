import dataclasses
import errno
import inspect
import io
import json
import os
import pickle
import re
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import creak
from creak import _errors, _library


def failure_of(sources, **options):
    with pytest.raises(creak.Error) as caught, creak.read(sources, **options) as reader:
        pa.table(reader)
    return caught.value


@pytest.fixture
def failures(trips, flipped, tmp_path):
    pq.write_table(pa.table({"id": ["text"]}), tmp_path / "other.parquet")
    return {
        "unknown-column": failure_of(trips, columns=["absent"]),
        "open-failed": failure_of(tmp_path / "absent"),
        "crc-mismatch": failure_of(flipped),
        "column-differs": failure_of([trips, tmp_path / "other.parquet"], columns=["id"]),
        "limit-exceeded": failure_of(trips, max_depth=1),
    }


def test_each_code_has_its_class(failures):
    assert [(error.reason, type(error), error.code, error.retryable) for error in failures.values()] == [
        ("unknown-column", creak.CallerMisuseError, "caller-misuse", False),
        ("open-failed", _errors.MissingFileError, "io", True),
        ("crc-mismatch", creak.ReadInvalidError, "read-invalid", False),
        ("column-differs", creak.SchemaIncompatibleError, "schema-incompatible", False),
        ("limit-exceeded", creak.UnsupportedError, "unsupported", False),
    ]


def test_classes_nest_as_the_codes_do():
    assert creak.StaleMetadataError.__mro__[1:4] == (creak.IoError, creak.Error, OSError)
    assert creak.SchemaIncompatibleError.__mro__[1:4] == (creak.ReadInvalidError, creak.Error, Exception)
    assert creak.StaleMetadataError.retryable


def test_pickling(failures):
    for error in failures.values():
        copy = pickle.loads(pickle.dumps(error))
        assert (type(copy), str(copy), vars(copy), copy.errno) == (type(error), str(error), vars(error), error.errno)


def test_an_option_is_spelled_as_its_keyword(trips, failures):
    error = failures["limit-exceeded"]
    assert error.options == ("max_depth",) and error.message.endswith("; max_depth= raises it")
    with pytest.raises(pa.ArrowException, match=r"; max_page_bytes= raises it$"):
        pa.table(creak.read(trips, max_page_bytes=1))


def test_an_io_error_is_what_open_would_raise(failures, trips, tmp_path):
    class Forbidden(io.BytesIO):
        def read(self, size):
            raise PermissionError("no")

    missing, forbidden, other = failures["open-failed"], failure_of(Forbidden(bytes(99))), failure_of(f"{trips}/x")
    assert isinstance(missing, FileNotFoundError) and isinstance(forbidden, PermissionError)
    assert all(isinstance(error, creak.IoError) for error in (missing, forbidden)) and type(other) is creak.IoError
    assert [error.errno for error in (missing, forbidden, other)] == [errno.ENOENT, errno.EACCES, errno.ENOTDIR]
    assert str(missing).startswith(f"[{tmp_path}/absent] ") and failures["crc-mismatch"].errno is None


def test_an_interrupted_read_is_not_to_be_retried():
    error = _errors.new_error(_library.native.REASON_INTERRUPTED, "")
    assert isinstance(error, creak.IoError) and not error.retryable


def test_the_place_and_the_flipped_bit(failures, trips, flipped):
    error = failures["crc-mismatch"]
    assert (error.file, error.row_group, error.column, error.page) == (flipped, 1, "fare", 1)
    with open(trips, "rb") as sound, open(flipped, "rb") as damaged:
        changes = [(offset, a ^ b) for offset, (a, b) in enumerate(zip(sound.read(), damaged.read())) if a != b]
    assert changes == [(error.flipped.offset, 1 << error.flipped.bit)]


def test_a_name_that_is_not_utf8(tmp_path):
    path = os.fsdecode(bytes(tmp_path) + b"/\xff\n")
    error = failure_of(path)
    assert error.file == path and error.message.startswith(rf"[{tmp_path}/\xff\n] ")


def as_json(error, names):
    """The tool spells options as flags."""
    values = {name: getattr(error, name) for name in names}
    values["options"] = [option.replace("_", "-") for option in error.options]
    for keyword, flag in zip(error.options, values["options"]):
        values["message"] = values["message"].replace(f"; {keyword}= ", f"; --{flag} ")
    return {name: value._asdict() if isinstance(value, tuple) else value for name, value in values.items()}


def test_reports_say_what_the_tool_says(testdata):
    command = [os.path.join(_library.FOLDER, "creak"), "verify", "--json", testdata / "corrupt"]
    lines = subprocess.run(command, capture_output=True).stdout.splitlines()
    reports = creak.verify(testdata / "corrupt").files
    assert len(reports) == len(lines) > 0
    for ours, theirs in zip(reports, map(json.loads, lines)):
        assert (ours.file, ours.rows) == (theirs["file"], theirs["rows"])
        assert dataclasses.asdict(ours.coverage) == theirs["coverage"]
        for kind in ("errors", "warnings"):
            assert [as_json(*pair) for pair in zip(getattr(ours, kind), theirs[kind], strict=True)] == theirs[kind]


def test_every_option_and_counter_of_the_headers_has_its_name(testdata):
    keywords = {*inspect.signature(creak.read).parameters, *creak.Settings.__annotations__}
    options = re.findall(r"#define CREAK_(\w+) 2\d\d\b", (testdata.parent / "include/creak/scan.h").read_text())
    remote = [re.sub("_ms$|(?<=ahead)_bytes$", "", name) for name in _library.constants("REMOTE_")]
    assert options and remote and {*map(str.lower, options), *remote} - keywords == set()
    assert _library.constants("COUNT_").keys() == dataclasses.asdict(creak.Coverage()).keys()


def test_the_extension_module_refuses_what_would_crash(trips):
    native, scan = _library.native, creak.read(trips)._scan.handle
    audit = native.audit_open(scan)
    native.audit_close(audit)
    for arguments in (audit,), (scan,), (None,), (), (audit, audit):
        with pytest.raises(TypeError):
            native.audit_next(*arguments)
    with pytest.raises(OverflowError):
        native.scan_set(scan, 2**31, 0)
    with pytest.raises(ValueError, match="null byte"):
        native.scan_where(scan, "a\0")
