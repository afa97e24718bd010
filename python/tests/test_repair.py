import io
import pickle
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import creak

TRIPS = "testdata/sound/trips.parquet"


def test_a_flipped_bit_is_mended(tmp_path):
    output = tmp_path / "mended.parquet"
    report = creak.repair("testdata/corrupt/flipped-bit.parquet", output)
    assert (report.ok, report.rows, report.output, report.lost) == (True, 60, str(output), ())
    assert [(error.reason, error.column, error.lost) for error in report.mended] == [("crc-mismatch", "fare", None)]
    assert pq.read_table(output, page_checksum_verification=True).equals(pq.read_table(TRIPS))
    assert pickle.loads(pickle.dumps(report)).rows == 60


def test_a_lost_page_costs_its_rows(tmp_path):
    report = creak.repair("testdata/repair/page-lost.parquet", tmp_path / "a")
    assert (report.ok, report.lost) == (False, (creak.Loss(5, 5),))
    assert pq.read_table(tmp_path / "a").equals(
        pq.read_table("testdata/repair/sound.parquet").take([0, 1, 2, 3, 4, 10, 11])
    )
    assert creak.repair("testdata/repair/page-lost.parquet", tmp_path / "b", columns="tree").rows == 12


def test_values_in_doubt_need_trust(tmp_path):
    source = "testdata/repair/dictionary-changed.parquet"
    report = creak.repair(source, tmp_path / "a")
    assert (report.output, report.errors[0].reason, list(tmp_path.iterdir())) == (None, "statistics-mismatch", [])
    assert creak.repair(source, tmp_path / "a", trust_values=True).rows == 12


def test_a_file_without_a_footer_comes_back(tmp_path):
    whole = Path(TRIPS).read_bytes()
    cut = whole[: len(whole) - 8 - int.from_bytes(whole[-8:-4], "little")]
    report = creak.repair(io.BytesIO(cut), tmp_path / "a", schema_from=TRIPS, row_group_rows=20)
    assert report.errors[0].reason == "file-truncated"
    assert pq.read_table(tmp_path / "a").equals(pq.read_table(TRIPS))


def test_only_force_replaces_a_file_and_never_the_source(tmp_path):
    source, output = shutil.copy(TRIPS, tmp_path / "source"), shutil.copy(TRIPS, tmp_path / "output")
    for path, force in (output, False), (source, True):
        with pytest.raises(creak.CallerMisuseError, match="Nothing was written"):
            creak.repair(source, path, force=force)
    assert creak.repair(source, output, force=True).ok
    with pytest.raises(creak.IoError):
        creak.repair(source, tmp_path / "missing" / "a")


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_other_readers_accept_pages_that_were_encoded_again(tmp_path, codec, version):
    import duckdb
    import polars

    rows = range(3000)
    table = pa.table(
        {
            "id": rows,
            "flag": [None if row % 7 == 0 else row % 3 == 0 for row in rows],
            "word": [None if row % 5 == 0 else f"word {row % 40}" for row in rows],
            "long": [f"{row:0100}" for row in rows],
            "list": [[row / 2] * (row % 4) for row in rows],
        }
    )
    source = tmp_path / "source"
    how = {"data_page_size": 70_000, "write_batch_size": 100, "use_dictionary": ["word"], "write_page_checksum": True}
    pq.write_table(table, source, compression=codec, data_page_version=version, **how)
    damaged = bytearray(source.read_bytes())
    chunk = pq.read_metadata(source).row_group(0).column(3)
    middle = chunk.data_page_offset + chunk.total_compressed_size // 2
    damaged[middle : middle + 4] = b"\xa5\x5a\xa5\x5a"
    report = creak.repair(damaged, tmp_path / "a")
    ((first, count),) = report.lost
    wanted = pa.concat_tables([table[:first], table[first + count :]]).to_pylist()
    assert 0 < count < 1000
    assert pq.read_table(tmp_path / "a", page_checksum_verification=True).to_pylist() == wanted
    assert polars.read_parquet(tmp_path / "a").to_dicts() == wanted
    assert duckdb.read_parquet(str(tmp_path / "a")).fetchall() == [tuple(row.values()) for row in wanted]


@pytest.mark.parametrize("codec", ["brotli", "zstd"])
def test_a_page_that_grows_when_encoded_again_is_split_between_rows(tmp_path, codec):
    rows = range(3000)
    table = pa.table({"id": rows, "list": [[f"{row:0500}"] * (row % 5) for row in rows]})
    source = tmp_path / "source"
    how = {"use_dictionary": False, "data_page_size": 20_000, "write_batch_size": 100, "write_page_checksum": True}
    pq.write_table(table, source, compression=codec, column_encoding={"list.list.element": "DELTA_BYTE_ARRAY"}, **how)
    damaged = bytearray(source.read_bytes())
    end = pq.read_metadata(source).row_group(0).column(1).data_page_offset
    damaged[end - 4 : end] = b"\xa5\x5a\xa5\x5a"
    report = creak.repair(damaged, tmp_path / "a")
    assert 0 < report.rows < len(rows)
    assert pq.read_table(tmp_path / "a").equals(pq.read_table(source)[: report.rows])
    before, after = (creak.verify(path).coverage.pages_verified for path in (source, tmp_path / "a"))
    assert after > before


def test_a_folder_is_repaired_where_it_needs_it(tmp_path):
    for day, source in enumerate(
        [TRIPS, "testdata/corrupt/flipped-bit.parquet", "testdata/corrupt/is-html-page.parquet"]
    ):
        (tmp_path / f"lake/day={day}").mkdir(parents=True)
        shutil.copy(source, tmp_path / f"lake/day={day}/a.parquet")
    report = creak.repair(tmp_path / "lake", tmp_path / "new")
    written = tmp_path / "new/day=1/a.parquet"
    assert (report.ok, report.rows, report.coverage.files_left_alone) == (False, 60, 1)
    assert [each.output for each in report.files] == [str(written), None]
    assert list((tmp_path / "new").rglob("*")) == [written.parent, written]
    assert pq.ParquetFile(written).read().equals(pq.read_table(TRIPS))
    assert pickle.loads(pickle.dumps(report)).files[1].errors[0].reason == "not-parquet"
