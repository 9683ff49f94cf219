"""Archives, pandas' Parquet, Stata, SPSS, legacy encodings and the formats that are refused. All data is made up."""

import bz2
import gzip
import json
import lzma
import pickle
from datetime import date, datetime
from zipfile import ZipFile

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

from engine.data import limits
from engine.data.read.formats import ReadOptions, read_file
from engine.problems import Refusal

CSV = b"x,y\n1,3\n2,5\n3,8\n"


def refusal(path, **options):
    with pytest.raises(Refusal) as caught:
        read_file(path, ReadOptions(**options))
    return caught.value.problem


def zipped(path, members):
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_packed_text_is_read_and_never_saved_over(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(gzip.compress(CSV))
    for packed in (path, zipped(tmp_path / "a.zip", {"d/a.csv": CSV, "__MACOSX/d/._a.csv": b"\0" * 99, "a.pdf": ""})):
        reading = read_file(packed)
        assert (reading.table.named("y").values.tolist(), reading.faithful, reading.problems) == ([3, 5, 8], False, ())


def test_a_zip_of_several_tables_gives_the_largest_or_the_one_named(tmp_path):
    path = zipped(tmp_path / "a.zip", {"notes.txt": "words " * 99, "small.csv": "a,b\n1,2\n", "large.csv": CSV})
    reading = read_file(path)
    assert (reading.table.names, reading.sheets) == (["x", "y"], ("large.csv", "small.csv", "notes.txt"))
    assert "large.csv" in reading.problems[0].message
    assert read_file(path, ReadOptions(sheet="small.csv")).table.names == ["a", "b"]
    assert refusal(path, sheet="other.csv").code == "unknown_sheet"


def test_archives_that_are_too_large_cut_short_or_nested(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 10_000)
    for content, code in (
        (gzip.compress(CSV * 1000), "too_big"),
        (gzip.compress(CSV)[:-6], "damaged_file"),
        (gzip.compress(CSV)[:-8] + bytes(8), "damaged_file"),
        (gzip.compress(gzip.compress(CSV)), "not_a_table"),
    ):
        (path := tmp_path / "a.gz").write_bytes(content)
        assert refusal(path).code == code


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"%PDF-1.7\n", "PDF"),
        (b'\xef\xbb\xbf[\n {"x": 1}]', "JSON"),
        ("<html><table>".encode("utf-16"), "HTML"),
        (b'<?xml version="1.0"?><a/>', "XML"),
        (b"SQLite format 3\0", "SQLite"),
        (gzip.compress(b"X\n\0\0\0\3\0\4"), "rds"),
        (bz2.compress(CSV), "bzip2"),
        (lzma.compress(CSV), "xz"),
        (pickle.dumps({"x": [1, 2]}), "pickle"),
        (pl.DataFrame({"x": [1]}).write_ipc(None).getvalue(), "Arrow"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_format(tmp_path, content, name):
    (path := tmp_path / "a.csv").write_bytes(content)
    assert name in refusal(path).message


@pytest.mark.parametrize("name", ["X", "BZh", "CDF", "Obj", "MATLAB", "[kg]", "<5", "RDX2"])
def test_a_column_named_like_a_signature_is_read(tmp_path, name):
    (path := tmp_path / "a.csv").write_text(f"{name},y\n1,2\n3,5\n")
    assert read_file(path).table.names == [name, "y"]


def test_pandas_index_comes_first_and_is_passed_over_unless_it_is_dates(tmp_path):
    frame = pl.DataFrame({"y": [1, 4], "id": [7, 9], "day": [date(2024, 1, 1), date(2024, 1, 2)]})
    metadata = {"pandas": json.dumps({"index_columns": ["id", "day", {"kind": "range"}]})}
    frame.write_parquet(path := tmp_path / "a.parquet", metadata=metadata)
    roles = [(column.name, column.role) for column in read_file(path).table.columns]
    assert roles == [("id", "index"), ("day", "data"), ("y", "data")]


def test_a_time_zone_reads_as_in_csv(tmp_path):
    moments = pl.Series("at", [datetime(2024, 4, 5, 8, 30)]).dt.replace_time_zone("Asia/Tokyo")
    moments.to_frame().write_parquet(parquet := tmp_path / "a.parquet")
    (text := tmp_path / "a.csv").write_text("at,y\n2024-04-05T08:30:00+09:00,1\n")
    assert read_file(parquet).table.named("at").values == read_file(text).table.named("at").values


def test_periods_are_their_first_days_and_an_unknown_kind_is_skipped(tmp_path):
    frequencies = ["M", "Q-DEC", "Q-MAR", "Y-DEC", "Y-MAR", "W-SUN", "W-WED", "D", "h"]
    periods = {name: [pd.Period(day, name) for day in ("2024-02-15 07:00", "1965-11-03")] for name in frequencies}
    ordinals = {name: [period.ordinal for period in pair] for name, pair in periods.items()} | {"odd": [1, 2]}
    columns = [
        pl.Series(name, values).ext.to(pl.Extension("pandas.period", pl.Int64, json.dumps({"freq": name})))
        for name, values in ordinals.items()
    ]
    pl.DataFrame(columns).write_parquet(path := tmp_path / "a.parquet")
    reading = read_file(path)
    assert {column.name: list(map(pd.Timestamp, column.listed())) for column in reading.table.columns} == {
        name: [period.start_time for period in pair] for name, pair in periods.items()
    }
    assert reading.problems[-1].columns == ("odd",)


def test_spss_labels_and_declared_missing_values(tmp_path):
    frame = pd.DataFrame({"sex": [1, 2, 9, 1], "age": [30, 89, -1, 41], "score": [5, 97, 99, 2]})
    labels = {"sex": {1: "男", 2: "女", 9: "無回答"}, "age": {89: "89 or older"}}
    missing = {"sex": [9], "age": [-1], "score": [{"lo": 97, "hi": 99}]}
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", variable_value_labels=labels, missing_ranges=missing)
    listed = [column.listed() for column in read_file(path).table.columns]
    assert listed == [["男", "女", "", "男"], ["30", "89", "", "41"], ["5", "", "", "2"]]
    assert read_file(path, ReadOptions(as_stored=True)).table.named("sex").values.tolist() == [1, 2, 9, 1]
    assert read_file(path, ReadOptions(kinds={"sex": "number"})).table.named("sex").listed() == ["1", "2", "", "1"]
    path.write_bytes(path.read_bytes()[:200])
    assert refusal(path).code == "damaged_file"


def test_spss_durations_and_stata_months(tmp_path):
    frame = pd.DataFrame({"t": [90_000.0, 769]})
    pyreadstat.write_sav(frame, spss := tmp_path / "a.sav", variable_format={"t": "TIME8"})
    pyreadstat.write_dta(frame[1:], stata := tmp_path / "a.dta", variable_format={"t": "%tm"})
    assert read_file(spss).table.named("t").listed() == ["25:00:00", "0:12:49"]
    assert read_file(stata).table.named("t").listed() == ["2024-02-01"]


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata(tmp_path, version):
    days = pd.to_datetime(["2024-01-02", "2024-01-03"])
    frame = pd.DataFrame({"day": days, "origin": pd.Categorical(["home", "abroad"]), "y": [1.5, np.nan]})
    frame.to_stata(path := tmp_path / "a.dta", write_index=False, version=version, convert_dates={"day": "td"})
    listed = [column.listed() for column in read_file(path).table.columns]
    assert listed == [["2024-01-02", "2024-01-03"], ["home", "abroad"], ["1.5", ""]]


@pytest.mark.parametrize(
    ("encoding", "shown", "names"),
    [
        ("euc_jp", "EUC-JP", "店舗の名前,広告の費用,来客数,売り上げ"),
        ("gbk", "GBK", "城市名称,广告费用,顾客人数,销售金额"),
        ("big5", "Big5", "城市名稱,廣告費用,顧客人數,銷售金額"),
        ("cp949", "CP949", "도시 이름,광고 비용,고객 수,판매 금액"),
        ("cp1250", "CP1250", "miejscowość,wydatki na reklamę,ilość klientów,wartość sprzedaży"),
        ("cp1251", "CP1251", "город,расходы на рекламу,покупатели,продажи"),
        ("cp932", "CP932", "x,y,z,売上"),
        ("cp932", "CP932", "気温,湿度,z,客数"),
        ("cp932", "CP932", "x,y,ユーザー,サーバー"),
        ("cp1252", "CP1252", "x,y,año,m²"),
        ("cp1252", "CP1252", "x,durée,z,coût"),
    ],
)
def test_a_legacy_encoding_is_found_and_named(tmp_path, encoding, shown, names):
    (path := tmp_path / "a.csv").write_text(names + "\n1,2,3,4\n5,7,6,9\n", encoding)
    reading = read_file(path)
    assert reading.table.names == names.split(",")
    assert shown in reading.problems[0].message
