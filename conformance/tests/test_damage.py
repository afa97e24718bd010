"""damage.py, on files of every shape. pyarrow is the witness of what can be known."""

import contextlib
import io
import subprocess
import sys
from pathlib import Path
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from damage import damage, load
from evidence import contents
from grade import load_cases
from kit.layout import File
from kit.thrift import Struct, decode, encode

HERE = Path(__file__).parents[1]
TESTDATA = HERE.parent / "testdata"
TRIPS = TESTDATA / "sound/trips.parquet"


def run(output, *arguments):
    """With -S, so that only the standard library is there."""
    command = [sys.executable, "-S", HERE / "damage.py", "--output", output, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*")}


def written(table, **options):
    sink = io.BytesIO()
    pq.write_table(table, sink, **options)
    return sink.getvalue()


def numbers(**options):
    rng = Random(1)
    table = pa.table({"n": [rng.randrange(1 << 40) for _ in range(400)], "xs": [[rng.random()]] * 400})
    return File.parse(written(table, row_group_size=200, max_rows_per_page=100, **options))


SHAPES = [
    *sorted(TESTDATA.glob("sound/by-*.parquet")),
    *sorted(TESTDATA.glob("sound/boards-*.parquet")),
    *(
        TESTDATA / f"tolerated/{name}.parquet"
        for name in [
            "empty-row-groups",
            "empty-pages",
            "unknown-thrift-fields",
            "empty-list-of-type-zero",
            "repetition-as-bool",
            "dictionary-offset-zero",
            "padding-after-last-page",
            "pages-of-other-types",
            "chunk-size-omits-dictionary-header",
        ]
    ),
]


@pytest.mark.parametrize("path", SHAPES, ids=lambda path: path.stem)
def test_each_file_gets_distinct_faults_in_each_part(path):
    file = load(path)
    faults = list(damage(file, 1))
    assert len({fault.data for _, fault in faults} - {file.raw}) == len(faults) >= 20
    assert len({fault.name for _, fault in faults}) == len(faults)
    assert {part for part, _ in faults} >= {"envelope", "footer", "header", "body"}
    assert [fault for _, fault in damage(file, 1)] == [fault for _, fault in faults], "a fault was left in the file"


@pytest.mark.parametrize("table", [pa.table({}), pa.table({"a": pa.array([], "int8")}), pa.table({"a": [None]})])
@pytest.mark.parametrize("has_row_group", [False, True])
def test_files_with_next_to_nothing(tmp_path, table, has_row_group):
    with pq.ParquetWriter(tmp_path / "small.parquet", table.schema) as writer:
        if has_row_group:
            writer.write_table(table)
    for seed in range(10):
        assert len(list(damage(load(tmp_path / "small.parquet"), seed))) >= 20


def test_indexes_and_bloom_filters_are_damaged():
    file = numbers(write_page_index=True, data_page_version="2.0", bloom_filter_options={"n": {"ndv": 200}})
    assert sum(part == "index" for part, _ in damage(file, 1)) == 3


@pytest.mark.parametrize("seed", range(5))
def test_a_page_is_named_only_if_all_changes_lie_in_it(seed):
    file = numbers()
    for _, fault in damage(file, seed):
        if fault.place.page not in ("", "*") and len(fault.data) == len(file.raw):
            chunk = file.chunk(int(fault.place.row_group), fault.place.column)
            page = chunk.pages[0] if fault.place.page == "dictionary" else chunk.data_pages[int(fault.place.page)]
            assert fault.data == file.patched(page.start, fault.data[page.start : page.end]), fault.name


@pytest.mark.parametrize("compression", ["none", "snappy", "gzip", "zstd"])
@pytest.mark.parametrize("has_crc", [False, True])
def test_what_can_be_known_of_a_flip(compression, has_crc):
    file, seen = numbers(compression=compression, write_page_checksum=has_crc), set()
    for fault in (fault for seed in range(4) for _, fault in damage(file, seed) if "body-flipped" in fault.name):
        seen.add(fault.knowable)
        with pytest.raises((OSError, pa.ArrowInvalid)) if fault.knowable == "yes" else contextlib.nullcontext():
            if fault.knowable != "maybe":
                pq.read_table(pa.BufferReader(fault.data), page_checksum_verification=True)
        if fault.knowable == "no":  # even an audit finds nothing
            audit = [HERE.parent / "build/creak", "verify", "--strict", "-"]
            assert subprocess.run(audit, input=fault.data, capture_output=True, check=False).returncode == 0
    assert seen == {"yes"} if has_crc else {"zstd": "maybe", "gzip": "yes"}.get(compression, "no") in seen


def test_snappy_is_decoded_as_its_library_does():
    rng = Random(2)
    text = [rng.choice(["a" * rng.randrange(300), rng.randbytes(rng.randrange(99)).hex()]) for _ in range(2000)]
    chunk = File.parse(written(pa.table({"text": text}))).chunks[0]
    for page in chunk.pages:
        expected = pa.decompress(page.body, page.header.uncompressed_page_size, "snappy", asbytes=True)
        assert contents(chunk, page, page.body) == expected


def test_fields_that_are_unknown_are_kept():
    known = encode(
        Struct("KeyValue", key="k").put(7, "[i64]", [1, -2]).put(-9, "Empty", Struct().put(1, "bool", False))
    )
    assert encode(decode("KeyValue", known)[0]) == known


def test_a_seed_gives_one_corpus_whatever_else_is_in_it(tmp_path):
    for name, arguments in {"a": ["3", TRIPS], "b": ["3", SHAPES[0], TRIPS], "c": ["4", TRIPS]}.items():
        assert run(tmp_path / name, "--seed", *arguments).returncode == 0
    first, again, other = (files_in(tmp_path / name / "corrupt").items() for name in "abc")
    assert first <= again
    assert len(first - other) > 20


def test_any_names_survive_and_the_corpus_can_be_graded(tmp_path):
    column, sources = "a\tb\n\\n é", [tmp_path / "x/two words.parquet", tmp_path / "y/two words.parquet"]
    for number, source in enumerate(sources):
        source.parent.mkdir()
        source.write_bytes(written(pa.table({column: range(number, 99)}), write_page_checksum=True))
    assert run(tmp_path / "corpus", *sources).returncode == 0
    cases = load_cases(tmp_path / "corpus")
    assert len(cases) == len(files_in(tmp_path / "corpus/corrupt"))
    assert {case["original"] for case in cases} == {"sound/two_words.parquet", "sound/two_words-2.parquet"}
    assert {case["column"] for case in cases} == {"", "*", column}
    options = ["--corpus", tmp_path / "corpus", "--only", "body-flipped", "--strict"]
    assert subprocess.run([sys.executable, HERE / "grade.py", "creak", *options], check=False).returncode == 0


def test_nothing_is_overwritten(tmp_path):
    assert run(tmp_path, TRIPS).returncode == 0
    before = files_in(tmp_path)
    for output in (tmp_path, tmp_path / "sound", tmp_path / "sound/trips.parquet"):
        done = run(output, "--seed", "9", tmp_path / "sound/trips.parquet")
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("corrupt/footer-encrypted.parquet", "is encrypted"),
        ("corrupt/flipped-bit.parquet", "row group 1, column 'fare': the page at offset 1572 fails its CRC"),
        ("corrupt/empty.parquet", "magic number"),
        ("corrupt/footer-zeroed.parquet", "not a sound Parquet file"),
        ("corrupt/footer-omits-last-row-group.parquet", "more rows than its row groups have"),
        ("nowhere.parquet", "No such file"),
        ("sound", "Is a directory"),
    ],
)
def test_a_source_that_is_not_sound_is_refused(tmp_path, name, why):
    done = run(tmp_path / "corpus", TRIPS, TESTDATA / name)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert why in done.stderr
    assert not (tmp_path / "corpus").exists()


def test_a_source_is_refused_for_the_faults_that_a_walk_of_its_pages_shows(tmp_path):
    names = {"written-twice", "row-group-repeated", "row-group-more-rows", "page-left-out", "page-size-false"}
    faults = [fault for _, fault in damage(numbers(), 1) if fault.name in names]
    assert len(faults) == len(names)
    for fault in faults:
        (tmp_path / "bad").write_bytes(fault.data)
        with pytest.raises(SystemExit, match="is not a sound Parquet file"):
            load(tmp_path / "bad")


def test_no_damaged_or_encrypted_source_ends_in_a_traceback():
    for path in TESTDATA.glob("corrupt/*.parquet"):
        with contextlib.suppress(SystemExit):
            load(path)
    for path in TESTDATA.glob("encrypted/*.parquet"):
        with pytest.raises(SystemExit) if b"PARE" in path.read_bytes()[-4:] else contextlib.suppress(SystemExit):
            load(path)
