from pathlib import Path

import pyarrow as pa
import pytest

import creak
from creak import _settings


def test_http(store, trips, wanted):
    store.objects["/trips"] = Path(trips).read_bytes()
    reader = creak.read(f"{store.url}/trips")
    assert pa.table(reader).equals(wanted) and pa.table(reader).equals(wanted)
    assert reader.coverage.requests >= 1


def test_an_s3_prefix_with_credentials(store, trips):
    store.objects = dict.fromkeys(["/lake/a/1", "/lake/a/2", "/lake/b/1"], Path(trips).read_bytes())
    secrets = {"access_key_id": "KEY", "secret_access_key": "secret", "session_token": "token"}
    report = creak.verify("s3://lake/a/", endpoint=store.url, region="eu-north-1", **secrets)
    assert [(file.file, file.rows) for file in report.files] == [("s3://lake/a/1", 60), ("s3://lake/a/2", 60)]
    for _, headers in store.seen:
        assert "Credential=KEY/" in headers["Authorization"] and "/eu-north-1/s3/" in headers["Authorization"]
        assert headers["X-Amz-Security-Token"] == "token"


def test_damage_has_the_same_place_as_on_disk(store, flipped):
    store.objects["/bad"] = Path(flipped).read_bytes()
    (remote,), (local,) = creak.verify(f"{store.url}/bad?signature=secret").errors, creak.verify(flipped).errors
    assert vars(remote) == vars(local) | {"file": f"{store.url}/bad"}


@pytest.mark.parametrize("max_retries, reasons", [(1, ["remote-failed"]), (2, [])])
def test_retries(store, trips, max_retries, reasons):
    store.objects["/trips"], store.failures["/trips"] = Path(trips).read_bytes(), 2
    report = creak.verify(f"{store.url}/trips", max_retries=max_retries, retry_delay=0.001)
    assert [error.reason for error in report.errors] == reasons


def test_wrong_settings(store):
    with pytest.raises(creak.CallerMisuseError, match="stall_timeout must be a number of seconds, not nan"):
        creak.read(store.url, stall_timeout=float("nan"))
    with pytest.raises(creak.CallerMisuseError, match="MAX_RETRIES"):
        creak.read(store.url, max_retries=1000)


def test_a_build_without_libcurl(store, monkeypatch, tmp_path):
    monkeypatch.setattr(_settings, "FOLDER", str(tmp_path))
    with pytest.raises(creak.UnsupportedError, match="libcurl4-openssl-dev") as caught:
        creak.read(store.url)
    assert caught.value.reason == "feature-not-built"
