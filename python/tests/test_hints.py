"""The option of every hint exists in C, in the tool and in Python, and no other text of the library spells one."""

import ctypes
import inspect
import os
import re
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import creak
from creak import _library

ROOT = Path(__file__).parents[2]
STRING = r'"(?:[^"\\\n]|\\.)*"'
SOURCES = {
    path.relative_to(ROOT / "src").as_posix(): re.sub(
        rf"({STRING}|'\\?.')|/\*.*?\*/", r"\1", path.read_text(), flags=re.DOTALL
    )
    for path in ROOT.glob("src/**/*.*")
    if "cli" not in path.relative_to(ROOT).parts
}
ALL = "".join(SOURCES.values())
CALLS = re.findall(rf'_with_(?:hint|proposal)\((?:[^";{{]|{STRING})*?,\s*"([a-z0-9-]+)",', ALL)
OPTIONS = sorted({*CALLS, *re.findall(r'RULE\(\w+, \w+, "(.*?)"', SOURCES["base/options.c"])})


def spelled_in_c(option):
    library = ctypes.CDLL(os.path.join(_library.FOLDER, "libcreak.so.1"))
    library.creak_error_new.restype = library.creak_error_with_hint.restype = ctypes.c_void_p
    library.creak_error_message.restype = ctypes.c_char_p
    plain = ctypes.c_void_p(library.creak_error_new(_library.native.REASON_BAD_ARGUMENT, None, b"No"))
    error = ctypes.c_void_p(library.creak_error_with_hint(plain, option.encode(), b"helps"))
    name = library.creak_error_message(error).decode().split()[1]
    library.creak_error_free(error)
    return name


def test_each_way_to_give_a_hint_is_found():
    assert {"union", "aad-prefix", "columns", "calendar", "max-depth", "max-spool-bytes"} <= set(OPTIONS)


@pytest.mark.parametrize("option", OPTIONS)
def test_an_option_exists_for_every_caller(option):
    headers = "".join(path.read_text() for path in ROOT.glob("include/creak/*.h"))
    assert re.search(rf"^(#define|CREAK_API .*)[ *]{spelled_in_c(option)}[ (]", headers, re.MULTILINE)
    command = [os.path.join(_library.FOLDER, "creak"), "cat", "--help"]
    assert re.search(rf"^ +--{option}\s", subprocess.check_output(command, text=True), re.MULTILINE)
    assert option.replace("-", "_") in {*inspect.signature(creak.read).parameters, *creak.Settings.__annotations__}


def test_no_text_spells_an_option():
    flags = re.findall(r'= \{"([a-z0-9-]+)"', (ROOT / "src/cli/flags.c").read_text())
    constants = re.findall(r"#define (CREAK_\w+) 2\d\d\b", (ROOT / "include/creak/scan.h").read_text())
    spelling = re.compile(rf"(?:--(?:{'|'.join(flags)})|{'|'.join(constants)})\b")
    found = {
        (name, word)
        for name, source in SOURCES.items()
        for word in spelling.findall(" ".join(re.findall(STRING, source)))
    }
    # These are flags of the AWS tool.
    assert found == {("remote/environment.c", "--format"), ("remote/environment.c", "--profile")}


def test_the_schema_that_a_hint_asks_for_is_taken_by_read_table(tmp_path):
    table, path = pa.table({"id": range(100)}), tmp_path / "alone" / "cut.parquet"
    path.parent.mkdir()
    pq.write_table(table, path)
    whole = path.read_bytes()
    path.write_bytes(whole[: -8 - int.from_bytes(whole[-8:-4], "little")])
    with pytest.warns(Warning):
        assert creak.read_table(path, salvage=True, schema="id BIGINT") == table
