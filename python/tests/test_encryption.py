import base64
import json
import pickle
import re
import sys
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow.parquet import encryption

import creak

KEYS = {"main": bytes(range(16)), "notes": bytes(range(24)), "tags": bytes(range(32))}
TABLE = pa.table({"id": range(1000), "name": [f"name {number % 9}" for number in range(1000)], "open": range(1000)})


@pytest.fixture
def columns(testdata):
    return testdata / "encrypted/columns.parquet"


def test_keys_come_from_a_mapping_or_a_file(testdata, columns):
    plain = pa.table(creak.read(testdata / "sound/boards-v1.parquet"))
    for keys in KEYS, testdata / "encrypted/keys":
        assert pa.table(creak.read(columns, keys=keys)) == plain
    report = creak.verify(columns, keys=KEYS)
    assert not report.errors
    assert (report.coverage.pages_authenticated, report.coverage.footers_authenticated) == (20, 1)
    withheld = testdata / "encrypted/prefix-withheld.parquet"
    assert pa.table(creak.read(withheld, keys=KEYS, aad_prefix="lake/boards")) == plain


def test_the_callback_is_asked_once_for_each_key_that_is_needed(columns):
    asked = []
    reader = creak.read([columns] * 3, ["id", "note"], keys=lambda name: asked.append(name) or KEYS[name.decode()])
    assert pa.table(reader).num_rows == pa.table(reader).num_rows == 108
    assert asked == [b"main", b"notes"]


def test_what_the_callback_does_wrong_is_a_typed_error(columns):
    def down(metadata):
        raise TimeoutError("no answer")

    cases = [
        (down, creak.IoError, "raised TimeoutError: no answer"),
        (lambda metadata: None, creak.UnsupportedError, "no key was given for 'main'"),
        (lambda metadata: "0011", creak.CallerMisuseError, "the key's bytes"),
        (lambda metadata: bytes(40), creak.CallerMisuseError, "40 bytes"),
    ]
    for callback, kind, words in cases:
        with pytest.raises(kind, match=words):
            pa.table(creak.read(columns, keys=callback))


def test_no_key_is_shown(columns):
    secret = b"sixteen byte key"
    reader = creak.read(columns, keys={"main": secret})
    with pytest.raises(creak.UnsupportedError) as wrong:
        pa.table(reader)
    assert wrong.value.reason == "key-wrong"
    with pytest.raises(creak.CallerMisuseError) as misused:
        creak.read(columns, keys={"main": secret.hex()})
    with pytest.raises(creak.CallerMisuseError) as bare:
        creak.read(columns, keys=secret)
    shown = repr([reader, vars(reader._scan), reader.report, wrong.value, misused.value, bare.value])
    assert secret.decode() not in shown
    assert secret.hex() not in shown


def test_a_reader_with_keys_can_go_to_another_process(columns):
    assert pa.table(pickle.loads(pickle.dumps(creak.read(columns, keys=KEYS)))).num_rows == 36


class Kms(encryption.KmsClient):
    """Stands in for a key service. It protects nothing."""

    def __init__(self, configuration=None):
        super().__init__()

    def wrap_key(self, key, master_key_id):
        return base64.b64encode(master_key_id.encode() + key)

    def unwrap_key(self, wrapped, master_key_id):
        return base64.b64decode(wrapped).removeprefix(master_key_id.encode())


@pytest.fixture
def documented_callback(testdata, monkeypatch):
    """The example of docs/encryption.md, with the fixtures' AES in place of the `cryptography` package's."""
    monkeypatch.syspath_prepend(testdata / "make")
    aes = __import__("kit.encryption").encryption.aes

    def decrypt(key, nonce, sealed, aad):
        plain = aes(key, nonce, sealed[:-16], aad)[:-16]
        assert aes(key, nonce, plain, aad) == sealed
        return plain

    aead = SimpleNamespace(AESGCM=lambda key: SimpleNamespace(decrypt=lambda *parts: decrypt(key, *parts)))
    monkeypatch.setitem(sys.modules, "cryptography.hazmat.primitives.ciphers.aead", aead)
    blocks = re.findall(r"^```py\n(.*?)^```", (testdata.parent / "docs/encryption.md").read_text(), re.M | re.S)
    names = {"kms": Kms()}
    exec(next(block for block in blocks if "def unwrap" in block), names)
    return names["unwrap"]


@pytest.mark.parametrize("double_wrapping", [False, True])
@pytest.mark.parametrize("plaintext_footer", [False, True])
def test_the_callback_unwraps_the_keys_of_a_crypto_factory(
    tmp_path, documented_callback, double_wrapping, plaintext_footer
):
    configuration = encryption.EncryptionConfiguration(
        footer_key="footer-master",
        column_keys={"id-master": ["id"], "name-master": ["name"]},
        double_wrapping=double_wrapping,
        plaintext_footer=plaintext_footer,
    )
    factory = encryption.CryptoFactory(Kms)
    properties = factory.file_encryption_properties(encryption.KmsConnectionConfig(), configuration)
    path = tmp_path / "wrapped.parquet"
    pq.write_table(TABLE, path, row_group_size=300, encryption_properties=properties)
    masters = []

    def unwrap(metadata):
        masters.append(json.loads(metadata)["masterKeyID"])
        return documented_callback(metadata)

    assert pa.table(creak.read(path, ["name", "open"], keys=unwrap)) == TABLE.select(["name", "open"])
    assert masters == ["footer-master", "name-master"]
    report = creak.verify(path, keys=unwrap)
    assert (report.rows, list(report.errors)) == (1000, [])
