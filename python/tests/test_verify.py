import html
import os
import pickle
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pyarrow as pa
import pytest

import creak
from creak import _library


def test_a_sound_file(trips):
    report = creak.verify(trips)
    assert (report.ok, report.file, report.rows, report.warnings) == (True, trips, 60, ())
    assert report.coverage.pages_verified > 0 and report.coverage.statistics_checked == 18


def test_many_files_are_merged(trips, flipped, tmp_path):
    report = creak.verify([flipped, tmp_path / "absent", b"<html></html>", Path(trips).read_bytes()])
    assert [(error.reason, error.file) for error in report.errors] == [
        ("crc-mismatch", flipped),
        ("open-failed", str(tmp_path / "absent")),
        ("not-parquet", "<bytes 2>"),
    ]
    assert (report.file, [file.ok for file in report.files]) == (None, [False, False, False, True])
    assert report.coverage.pages_verified == 2 * report.files[3].coverage.pages_verified - 1


def test_options_apply(flipped):
    assert creak.verify(flipped, checksums="off").coverage.pages_verified == 0
    assert creak.verify(flipped, max_footer_bytes=1).errors[0].reason == "limit-exceeded"


def test_no_files_is_no_success(tmp_path):
    for nothing in ([], tmp_path):
        with pytest.raises(creak.CallerMisuseError) as caught:
            creak.verify(nothing)
        assert caught.value.reason == "no-files"


def test_a_report_survives_pickling(flipped):
    report = creak.verify(flipped)
    copy = pickle.loads(pickle.dumps(report))
    assert (copy.coverage, vars(copy.errors[0])) == (report.coverage, vars(report.errors[0]))


def test_verdicts_and_totals(testdata, trips, flipped):
    names = ["writers/polars-nulls", "writers/polars-nulls-and-damage", "corrupt/codec-lzo"]
    report = creak.verify([trips, *(testdata / f"{name}.parquet" for name in names), flipped])
    assert [file.verdict for file in report.files] == ["ok", "misleading", "suspect", "not-verified", "damaged"]
    assert (report.verdict, report.verdicts["ok"], report.reasons["statistics-mismatch"]) == ("damaged", 1, 2)
    levels = "damaged", "suspect", "misleading", "warning"
    assert [[file.fails(level) for level in levels].count(True) for file in report.files] == [0, 2, 3, 4, 4]
    assert "may be damaged" in report.files[2].errors[-1].advice
    with pytest.raises(creak.CallerMisuseError):
        report.fails("ok")


def test_files_are_chosen_and_compared(testdata, trips, tmp_path):
    shutil.copy(trips, tmp_path / "a.parquet")
    shutil.copy(testdata / "tool/annotated.parquet", tmp_path / "b.parquet")
    (tmp_path / "README.md").touch(), (tmp_path / "_SUCCESS").touch()
    report = creak.verify(tmp_path, exclude="*.md")
    assert (report.verdict, report.skipped) == ("ok", {"hidden": 1, "by_pattern": 1, "table_metadata": 0, "too_new": 0})
    assert creak.verify(tmp_path, include=["*.parquet"], same_schema=True).reasons == {"column-missing": 1}
    assert creak.count(tmp_path, include="a.*") == 60


def test_a_baseline_serves_audits_and_reads(trips, flipped, tmp_path):
    lake, baseline = tmp_path / "lake", tmp_path / "baseline"
    lake.mkdir()
    shutil.copy(trips, lake / "a"), shutil.copy(trips, lake / "b")
    assert creak.verify(lake, save_baseline=baseline).coverage.files_new_to_baseline == 2
    shutil.copy(flipped, lake / "a"), (lake / "b").unlink()
    assert creak.verify(lake, baseline=baseline).reasons == {"baseline-mismatch": 1, "file-missing": 1}
    assert len(pa.table(creak.read(lake, baseline=baseline, salvage=True, checksums="off"))) == 40
    assert creak.verify(lake, save_baseline=baseline, forget="b").reasons == {"baseline-mismatch": 1}


def test_a_baseline_holds_on_s3(store, trips, flipped, tmp_path):
    (tmp_path / "lake/_day=1").mkdir(parents=True)
    shutil.copy(trips, tmp_path / "lake/_day=1/a"), shutil.copy(trips, tmp_path / "lake/b")
    shutil.copy(trips, tmp_path / "lake/c")
    creak.verify(tmp_path / "lake", save_baseline=tmp_path / "baseline")
    store.objects = {"/bucket/t/_day=1/a": Path(flipped).read_bytes(), "/bucket/t/b": Path(trips).read_bytes()}
    store.objects |= {"/bucket/t/README.md": b"Trips", "/bucket/t/_SUCCESS": b""}
    report = creak.verify("s3://bucket/t/", baseline=tmp_path / "baseline", endpoint=store.url, exclude="*.md")
    assert [(error.file, error.reason, error.column) for error in report.errors] == [
        ("s3://bucket/t/_day=1/a", "baseline-mismatch", "fare"),
        ("s3://bucket/t/c", "file-missing", None),
    ]
    assert (report.coverage.files_matching_baseline, report.skipped["by_pattern"]) == (1, 1)


def test_new_files_can_wait(trips, tmp_path):
    shutil.copy(trips, tmp_path / "old"), (tmp_path / "new").write_bytes(b"PAR1")
    os.utime(tmp_path / "old", (0, 0))
    report = creak.verify(tmp_path, min_age=600)
    assert (report.verdict, report.skipped["too_new"]) == ("ok", 1)
    assert not creak.verify(tmp_path / "new", min_age=600).fails("warning")
    assert creak.verify(tmp_path).fails("damaged")


def test_a_report_gives_the_page_and_the_test_cases_of_the_tool(testdata, trips, flipped, tmp_path):
    lake = tmp_path / "lake"
    lake.mkdir()
    shutil.copy(trips, lake), shutil.copy(flipped, lake / os.fsdecode(b'<b>"\xff')), (lake / "_SUCCESS").touch()
    for name in "polars-nulls", "polars-nulls-and-damage":
        shutil.copy(testdata / f"writers/{name}.parquet", lake)
    outputs = ["--html", tmp_path / "page", "--junit", tmp_path / "cases"]
    tool = subprocess.run([os.path.join(_library.FOLDER, "creak"), "verify", *outputs, lake], capture_output=True)
    assert tool.returncode == 5

    def timeless(text):
        return re.sub(r'<time .*</time>| time="[^>]*', "", text).replace("trust_values=", "--trust-values")

    report = pickle.loads(pickle.dumps(creak.verify(lake)))
    assert timeless(report.html()) == timeless((tmp_path / "page").read_text())
    assert timeless(report.junit()) == timeless((tmp_path / "cases").read_text())
    assert len(ElementTree.fromstring(report.junit("damaged")).findall(".//failure")) == 1
    assert html.escape(report.html()) in report._repr_html_()
    assert creak.Report(None, 0, (), (), creak.Coverage())._repr_html_() is None
