"""Files that typehop writes, read by other libraries, and theirs by typehop."""

import datetime
from decimal import Decimal

import duckdb
import openpyxl
import pyarrow
import pyarrow.orc
import pyarrow.parquet
import pytest
import typehop
from openpyxl.utils.datetime import CALENDAR_MAC_1904

NESTED = pyarrow.table(
    {
        "tags": [[1, None], [], None],
        "place": [{"zip": "01", "a `b`": Decimal("1.50"), "days": [datetime.date(2024, 2, 29)]}, None, None],
        "counts": pyarrow.array([[(1, b"\xff"), (2, None)], [], None], pyarrow.map_(pyarrow.int32(), pyarrow.binary())),
    }
)


@pytest.mark.parametrize("name", ["b.parquet", "b.arrow"])
def test_nested_data_stays_nested(tmp_path, name):
    pyarrow.parquet.write_table(NESTED, tmp_path / "a.parquet")
    typehop.copy(tmp_path / "a.parquet", written := tmp_path / name, verify=True)
    table = pyarrow.parquet.read_table(written) if "parquet" in name else pyarrow.ipc.open_file(written).read_all()
    assert table.to_pylist() == NESTED.to_pylist()


def test_parquet_has_the_codec_the_groups_and_the_partitions_that_were_asked_for(tmp_path):
    rows = pyarrow.table({"id": range(10), "year": [2023, 2024] * 5})
    typehop.write(rows, tmp_path / "a.parquet", codec="zstd", row_group_rows=4)
    footer = pyarrow.parquet.read_metadata(tmp_path / "a.parquet")
    assert (footer.num_row_groups, footer.row_group(0).column(0).compression) == (3, "ZSTD")
    typehop.write(rows, f"{tmp_path}/out/", target_format="parquet", partition_by="year")
    assert duckdb.sql(f"SELECT sum(id) FROM '{tmp_path}/out/*/*.parquet' WHERE year = 2024").fetchall() == [(25,)]


def test_orc_has_real_decimals(tmp_path, postgresql):
    source = postgresql()
    source.sql(
        f"CREATE TABLE t (n numeric(38,2), s varchar(5), c char(2)); INSERT INTO t VALUES (-{'9' * 36}.99, 'é', 'ab'), (0.5, NULL, NULL)"
    )
    typehop.copy(source.url, tmp_path / "t.orc", verify=True)
    assert pyarrow.orc.read_table(tmp_path / "t.orc").to_pydict() == {
        "n": [Decimal(f"-{'9' * 36}.99"), Decimal("0.50")],
        "s": ["é", None],
        "c": ["ab", None],
    }


def test_workbooks_go_both_ways(tmp_path):
    book, moment = openpyxl.Workbook(), datetime.datetime(2024, 2, 29, 18, 0, 0, 250000)
    book.epoch = CALENDAR_MAC_1904
    book.active.append(["at", "code", "clock"])
    book.active.append([moment, "007", datetime.time(9, 30)])
    book.save(tmp_path / "a.xlsx")
    assert typehop.read(tmp_path / "a.xlsx").read_all().to_pylist() == [
        {"at": moment, "code": "007", "clock": datetime.time(9, 30)}
    ]
    book.active["B3"] = "=1+1"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(typehop.Blocked, match="no stored result"):
        typehop.read(tmp_path / "a.xlsx").read_all()

    typehop.write(
        pyarrow.table({"s": ["=1+1"], "at": pyarrow.array([moment], pyarrow.timestamp("ms"))}), tmp_path / "b.xlsx"
    )
    text, at = openpyxl.load_workbook(tmp_path / "b.xlsx").active[2]
    assert (text.data_type, text.value, at.value) == ("s", "=1+1", moment)
