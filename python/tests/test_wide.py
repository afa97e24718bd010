"""Many columns: tiny chunks that workers decode several at a time, and filters that name them all."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import creak

COLUMNS, GROUP_ROWS = 150, 500


@pytest.fixture(scope="module")
def table():
    """Every fiftieth column is too large to be decoded with others."""
    rows = range(3 * GROUP_ROWS)
    return pa.table(
        {f"c{n}": [f"{row:040}" if n % 50 == 40 else row * (n + 1) % (n + 2) for row in rows] for n in range(COLUMNS)}
    )


@pytest.fixture(scope="module")
def wide(table):
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, row_group_size=GROUP_ROWS, write_page_checksum=True)
    return sink.getvalue().to_pybytes()


@pytest.fixture(scope="module")
def damaged(wide):
    """Three chunks of the second row group have a flipped bit."""
    data, group = bytearray(wide), pq.read_metadata(pa.BufferReader(wide)).row_group(1)
    for chunk in map(group.column, (70, 71, 140)):
        data[chunk.dictionary_page_offset + chunk.total_compressed_size - 1] ^= 1
    return bytes(data)


@pytest.mark.parametrize("threads", [1, 2, 4])
@pytest.mark.parametrize("batch_rows", [None, 70])
def test_all_rows_and_kept_rows_are_right(table, wide, threads, batch_rows):
    assert pa.table(creak.read(wide, threads=threads, batch_rows=batch_rows)).equals(table)
    kept = pa.table(creak.read(wide, where="c5 = 3 OR c99 < 2", threads=threads, batch_rows=batch_rows))
    assert kept.equals(table.filter((pc.field("c5") == 3) | (pc.field("c99") < 2)))


@pytest.mark.parametrize("threads", [2, 4])
def test_the_first_error_and_the_coverage_are_those_of_one_thread(damaged, threads):
    def outcome(threads):
        reader = creak.read(damaged, threads=threads)
        with pytest.raises(creak.Error) as raised:
            list(reader)
        return raised.value.row_group, raised.value.column, reader.coverage

    assert outcome(1)[:2] == (1, "c70")
    assert outcome(threads) == outcome(1)


def test_a_filter_may_name_every_column_twice(table, wide):
    """Each test keeps its own findings on a dictionary, also where another has the same column."""
    numbers = [name for name in table.column_names if table[name].type == pa.int64()]
    where = " AND ".join(f"({one} != 1 OR {other} > 3)" for one, other in zip(numbers, numbers[::-1], strict=True))
    wanted = table
    for one, other in zip(numbers, numbers[::-1], strict=True):
        wanted = wanted.filter((pc.field(one) != 1) | (pc.field(other) > 3))
    assert 0 < len(wanted) < len(table)
    assert pa.table(creak.read(wide, where=where, batch_rows=70)).equals(wanted)


def test_a_filter_tells_a_group_from_its_first_leaf(tmp_path):
    pairs = [None, {"a": None}, {"a": 1}, {"a": 2}]
    pq.write_table(pa.table({"pair": pairs, "id": range(4)}), tmp_path / "pairs.parquet")
    where = "(pair IS NOT NULL AND id >= 0 AND pair.a IS NULL) OR (pair.a = 2 AND pair IS NOT NULL)"
    assert pa.table(creak.read(tmp_path / "pairs.parquet", "id", where=where))["id"].to_pylist() == [1, 3]
