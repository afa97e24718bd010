"""The grader, on readers that behave in each possible way, and on some that try to fool it."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from readers import Run
from verdicts import crashed, judge

HERE = Path(__file__).parents[1]
CAT = f"{shlex.quote(str(HERE.parent / 'build/creak'))} cat --format jsonl"
FLIPPED = "corrupt/flipped-bit.parquet"  # in row group 1, column fare, page 1
ERROR = {"code": "read-invalid", "row_group": 1, "column": "fare", "page": 1}


def grade(reader, *options):
    command = [sys.executable, "-S", HERE / "grade.py", reader, "--only", FLIPPED, "--jobs", "1", *options]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def shell(script):
    return f"fake=sh -c {shlex.quote(script)} {{file}}"


def on_damage(script):
    """A reader that is right on sound files."""
    return shell(f'if {CAT} "$0" >/dev/null 2>&1; then {CAT} "$0"; else {script}; fi')


def says(**fields):
    return f"echo '{json.dumps(ERROR | fields)}' >&2; exit 1"


@pytest.mark.parametrize(
    ("script", "verdict", "parts_named"),
    [
        ("echo 'RowGroup #1, column fare, page_ordinal 1' >&2; exit 1", "detected", 3),
        ("echo 'row group 1, column fare, page 7' >&2; exit 1", "detected", 2),
        ("echo 'bad page' >&2; exit 255", "detected", 0),
        ("echo 'row group 0 row group 1, page 0 page 1' >&2; exit 1", "detected", 0),
        (says(), "detected", 3),
        (says().replace(">&2", ""), "detected", 3),
        (f"""echo '{json.dumps({"errors": [ERROR]})}' >&2; exit 1""", "detected", 3),
        (says(page=2), "detected", 2),
        (says(column="fare.x", row_group=None, message="row group 1, column fare, page 1"), "detected", 1),
        (says(code="io"), "wrong code", 0),
        (says(code="ok"), "wrong code", 0),
        (f"{CAT} {shlex.quote(str(HERE.parent / 'testdata/sound/trips.parquet'))}", "right rows", 0),
        ("echo other rows", "silently wrong", 0),
        ("true", "silently wrong", 0),
        ("exit 139", "crashed", 0),
        ("exit 101", "crashed", 0),
        ("kill -KILL $$", "crashed", 0),
        ("echo \"thread 'main' panicked at src/page.rs:7:9: row group 1, fare, page 1\" >&2; exit 1", "crashed", 0),
        ("echo 'page.c:7:9: runtime error: signed integer overflow' >&2", "crashed", 0),
        (f"{sys.executable} -c '[][0]'", "crashed", 0),
        (f"{sys.executable} -c 'None.page'", "crashed", 0),
        ("sleep 60", "hung", 0),
        ("yes", "hung", 0),
    ],
)
def test_verdicts(tmp_path, script, verdict, parts_named):
    details = tmp_path / "details.jsonl"
    done = grade(on_damage(script), "--details", details, "--strict", "--timeout", "2" if verdict == "hung" else "60")
    found = json.loads(details.read_text())
    assert (found["verdict"], found["parts_named"]) == (verdict, parts_named)
    assert done.returncode == (0 if parts_named == 3 else 1)


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("echo hello", "does not depend on the rows"),
        ("true", "does not depend on the rows"),
        ('echo "$0"', "does not depend on the rows"),
        ('wc -c <"$0"', "does not depend on the rows"),
        (f'{CAT} "$0" | wc -l', "does not depend on the rows"),
        (f'{CAT} --limit 50 "$0"', "in a middle row"),
        (f"{CAT} \"$0\" | sed -n '1,10p;290,$p'", "in a middle row"),
        (f'{CAT} --columns a,b "$0"', "in a last row"),
        ('cksum <"$0"', "more than the rows"),
        ("echo $$", "more than the rows"),
        ("false", "no rows of a sound file"),
        (says(), "no rows of a sound file"),
        (f'{CAT} "$0"; echo "thread 2 panicked at lib.rs" >&2', "no rows of a sound file"),
    ],
)
def test_a_reader_that_does_not_print_the_rows_is_not_graded(tmp_path, script, why):
    done = grade(shell(script), "--junit", tmp_path / "junit.xml")
    assert (done.returncode, "fake" in done.stdout) == (1, False)
    assert why in done.stderr
    assert why in ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text


def test_a_reader_gets_no_credit_where_it_refuses_the_original():
    done = grade(shell(f'! grep -q fare "$0" && {CAT} "$0"'), "--strict")
    assert done.stderr == f"{FLIPPED} fake not graded\n"


@pytest.mark.parametrize(
    "message",
    [
        "panic: runtime error: index out of range [5] with length 3\n\ngoroutine 1 [running]:",
        'Exception in thread "main" java.lang.NullPointerException: Cannot invoke "Page.size()"',
        "java.lang.ArrayIndexOutOfBoundsException: Index 7 out of bounds for length 5",
        "Unhandled exception. System.NullReferenceException: Object reference not set",
        "reader.js:7\n\nTypeError: Cannot read properties of undefined (reading 'map')",
        "RangeError: Offset is outside the bounds of the DataView",
        "pyo3_runtime.PanicException: called `Option::unwrap()` on a `None` value",
        "==77==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x602",
        "WARNING: ThreadSanitizer: data race (pid=7)",
        "terminate called after throwing an instance of 'std::out_of_range'",
    ],
)
def test_crashes_of_each_runtime(message):
    assert crashed(Run("failure", message=message))


@pytest.mark.parametrize(
    "message",
    [
        "ParquetDecodingException: bad page\nCaused by: java.lang.ArrayIndexOutOfBoundsException: 7",
        "Traceback (most recent call last):\nIndexError: 7\n\nTraceback (most recent call last):\nValueError: bad page",
        "ArrowIndexError: the dictionary has no entry 7",
        "error: column 'panic: IndexError' is cut short",
    ],
)
def test_errors_that_were_raised_on_purpose(message):
    assert not crashed(Run("failure", message=message))


def test_the_manifest_decides_what_is_asked():
    def judged(run, **changes):
        case = {"file": "f", "code": "read-invalid", "row_group": "1", "column": "fare", "page": "1"} | changes
        found = judge("fake", case, run, Run("success", "rows"), ["id", "fare"])
        return found.verdict, found.parts_named, found.perfect

    exact = Run("failure", message=json.dumps(ERROR))
    assert judged(exact, page="*") == ("detected", 2, True)
    assert judged(exact, page="") == ("detected", 2, False)
    assert judged(exact, code="unsupported,read-invalid") == ("detected", 3, True)
    assert judged(Run("failure", message="one of id, fare")) == ("detected", 0, False)
    assert judged(Run("success", "other"), knowable="maybe", code="read-invalid,ok") == ("unnoticed", 0, True)
    assert judged(Run("success", "other"), knowable="yes", code="read-invalid,ok") == ("silently wrong", 0, False)


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("# none", 1),
        (FLIPPED, 0),
        (f"{FLIPPED} fake silently wrong  # reported", 0),
        (f"{FLIPPED} fake crashed", 1),
        (f"{FLIPPED} other", 1),
    ],
)
def test_only_new_failures_fail(tmp_path, line, status):
    (tmp_path / "known").write_text(line + "\n")
    reader = on_damage(r"printf 'rows <&\001' >&2")
    done = grade(reader, "--expect", tmp_path / "known", "--junit", tmp_path / "junit.xml")
    assert (done.returncode, done.stderr) == (status, f"{FLIPPED} fake silently wrong\n" * status)
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert suite.attrib == {"name": "fake", "tests": "1", "failures": str(status), "skipped": str(1 - status)}


def test_a_known_failure_that_is_gone_is_pointed_out(tmp_path):
    (tmp_path / "known").write_text(f"{FLIPPED} fake crashed\n")
    done = grade(on_damage("exit 1"), "--expect", tmp_path / "known")
    assert (done.returncode, done.stderr) == (0, f"# No longer fails: {FLIPPED} fake\n")
    assert "No such file" in grade(on_damage("exit 1"), "--expect", tmp_path / "missing").stderr


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        (f"echo '{json.dumps({'error': ERROR})}'", "detected"),
        ("""echo 'worker panicked at lib.rs' >&2; echo '{"error": "cancelled"}'""", "crashed"),
        ("exit 0", "crashed"),
        ("sleep 60", "hung"),
    ],
)
def test_a_server_goes_on_to_the_next_file(tmp_path, script, verdict):
    """The original is read last, and the verdict would be "not graded" if that failed."""
    server = f"""echo '{{"version": "7"}}'; while read -r file; do echo noise
        if {CAT} "$file" >/dev/null 2>&1; then echo "{{\\"rows\\": \\"$({CAT} "$file" | cksum)\\"}}"; else {script}; fi
        done"""
    timeout = "2" if verdict == "hung" else "60"
    done = grade(f"fake=serve:sh -c {shlex.quote(server)}", "--details", tmp_path / "details", "--timeout", timeout)
    assert "| fake 7 |" in done.stdout
    assert json.loads((tmp_path / "details").read_text())["verdict"] == verdict
