"""Encrypts a parsed file as Encryption.md has it. Nonces are counted, so that the output can be reproduced."""

from __future__ import annotations

import ctypes
import ctypes.util
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from kit.layout import Chunk, File, Page
from kit.thrift import Struct, decode, encode

Module = IntEnum(
    "Module",
    "FOOTER METADATA PAGE DICTIONARY HEADER DICTIONARY_HEADER COLUMN_INDEX OFFSET_INDEX BLOOM_HEADER BLOOM",
    start=0,
)
GET_TAG = 0x10  # EVP_CTRL_GCM_GET_TAG

_crypto = ctypes.CDLL(ctypes.util.find_library("crypto"))
_crypto.EVP_CIPHER_CTX_new.restype = _crypto.EVP_get_cipherbyname.restype = ctypes.c_void_p


def aes(key: bytes, nonce: bytes, text: bytes, aad: bytes | None) -> bytes:
    """GCM, with the tag after the ciphertext; or without `aad`, CTR."""
    mode, iv = ("ctr", nonce + b"\0\0\0\1") if aad is None else ("gcm", nonce)
    cipher = ctypes.c_void_p(_crypto.EVP_get_cipherbyname(f"aes-{8 * len(key)}-{mode}".encode()))
    context, size = ctypes.c_void_p(_crypto.EVP_CIPHER_CTX_new()), ctypes.byref(ctypes.c_int())
    out, tag = ctypes.create_string_buffer(len(text)), ctypes.create_string_buffer(0 if aad is None else 16)
    assert _crypto.EVP_EncryptInit_ex(context, cipher, None, key, iv)
    assert aad is None or _crypto.EVP_EncryptUpdate(context, None, size, aad, len(aad))
    assert _crypto.EVP_EncryptUpdate(context, out, size, text, len(text))
    assert _crypto.EVP_EncryptFinal_ex(context, tag, size)
    assert aad is None or _crypto.EVP_CIPHER_CTX_ctrl(context, GET_TAG, 16, tag)
    _crypto.EVP_CIPHER_CTX_free(context)
    return out.raw + tag.raw


@dataclass(frozen=True)
class Key:
    metadata: str  # may be empty
    secret: bytes


@dataclass(frozen=True)
class Plan:
    footer_key: Key
    columns: Mapping[str, Key] | None = None  # the others stay plain; None puts all under the footer's key
    ctr: bool = False
    plaintext_footer: bool = False
    aad_prefix: bytes = b""
    stores_prefix: bool = True
    clear_levels: bool = False  # of version 2 pages, as parquet-java leaves them
    as_duckdb: bool = False  # no AAD, no mark on a chunk, and page sizes without the framing
    file_id: bytes = b"boards-1"
    garbled: Module | None = None  # the first such module holds bytes that do not parse, under a true tag


@dataclass
class Encrypted:
    """`file` has the offsets of the encrypted pages and indexes, and its `raw` is the encrypted file."""

    file: File
    plan: Plan
    data: bytearray = field(default_factory=bytearray)
    modules: list[Module] = field(default_factory=list)

    def key_of(self, chunk: Chunk) -> Key | None:
        return self.plan.footer_key if self.plan.columns is None else self.plan.columns.get(chunk.column)

    def module(self, key: Key | None, kind: Module, text: bytes, *ordinals: int) -> bytes:
        if key is None:
            return text
        if kind == self.plan.garbled and kind not in self.modules:
            text = b"\x0f" * len(text)
        self.modules.append(kind)
        nonce = self.plan.file_id + struct.pack("<I", len(self.modules))
        aad = self.plan.aad_prefix + self.plan.file_id + struct.pack(f"<B{len(ordinals)}H", kind, *ordinals)
        aad = b"" if self.plan.as_duckdb else aad
        uses_ctr = self.plan.ctr and kind in (Module.PAGE, Module.DICTIONARY)
        body = nonce + aes(key.secret, nonce, text, None if uses_ctr else aad)
        return struct.pack("<I", len(body)) + body

    def ordinals(self, chunk: Chunk) -> tuple[int, int]:
        return chunk.row_group, self.file.chunks.index(chunk) % len(self.file.footer.row_groups[0].columns)

    def append(self, part: bytes) -> tuple[int, int]:
        self.data += part
        return len(self.data) - len(part), len(part)

    def append_page(self, chunk: Chunk, page: Page) -> None:
        kinds = (Module.HEADER, Module.PAGE) if page.is_data else (Module.DICTIONARY_HEADER, Module.DICTIONARY)
        ordinals = (*self.ordinals(chunk), *([chunk.data_pages.index(page)] if page.is_data else []))
        key, v2 = self.key_of(chunk), self.plan.clear_levels and page.header.data_page_header_v2
        clear = v2.repetition_levels_byte_length + v2.definition_levels_byte_length if v2 else 0
        page.store(page.body[:clear] + self.module(key, kinds[1], page.body[clear:], *ordinals))
        page.header.compressed_page_size -= 32 * self.plan.as_duckdb
        page.start = self.append(self.module(key, kinds[0], encode(page.header), *ordinals))[0]
        page.body_start = self.append(page.body)[0]

    def append_chunk(self, chunk: Chunk) -> None:
        for page in chunk.pages:
            self.append_page(chunk, page)
        meta, first = chunk.meta, chunk.pages[0]
        meta.dictionary_page_offset = None if first.is_data else first.start
        meta.data_page_offset, meta.total_compressed_size = chunk.data_pages[0].start, len(self.data) - first.start
        meta.total_uncompressed_size = sum(
            p.body_start - p.start + p.header.uncompressed_page_size for p in chunk.pages
        )

    def append_indexes(self, chunk: Chunk) -> None:
        def sealed(kind: Module, text: bytes) -> bytes:
            return self.module(self.key_of(chunk), kind, text, *self.ordinals(chunk))

        entry, meta = chunk.entry, chunk.meta
        if bloom := chunk.bloom_filter:
            bits = decode("BloomFilterHeader", bloom)[1]
            both = sealed(Module.BLOOM_HEADER, bloom[:bits]) + sealed(Module.BLOOM, bloom[bits:])
            meta.bloom_filter_offset, meta.bloom_filter_length = self.append(both)
        if chunk.column_index:
            index = sealed(Module.COLUMN_INDEX, encode(chunk.column_index))
            entry.column_index_offset, entry.column_index_length = self.append(index)
        if chunk.offset_index:
            for location, page in zip(chunk.offset_index.page_locations, chunk.data_pages, strict=True):
                location.offset = page.start
                location.compressed_page_size = page.body_start - page.start + len(page.body)
            index = sealed(Module.OFFSET_INDEX, encode(chunk.offset_index))
            entry.offset_index_offset, entry.offset_index_length = self.append(index)

    def sealed_entry(self, chunk: Chunk) -> Struct:
        entry, key = chunk.entry, self.key_of(chunk)
        if key is None or self.plan.as_duckdb:
            return entry
        entry = decode("ColumnChunk", encode(entry))[0]
        entry.crypto_metadata = Struct("ColumnCryptoMetaData", ENCRYPTION_WITH_FOOTER_KEY=Struct())
        if key != self.plan.footer_key:
            own = Struct("EncryptionWithColumnKey", path_in_schema=chunk.meta.path_in_schema)
            own.key_metadata = key.metadata or None
            entry.crypto_metadata = Struct("ColumnCryptoMetaData", ENCRYPTION_WITH_COLUMN_KEY=own)
        if key != self.plan.footer_key or self.plan.plaintext_footer:
            metadata = self.module(key, Module.METADATA, encode(chunk.meta), *self.ordinals(chunk))
            entry.encrypted_column_metadata, entry.meta_data.statistics = metadata, None
            entry.meta_data = entry.meta_data if self.plan.plaintext_footer else None
        return entry

    def footer(self) -> bytes:
        plan, footer = self.plan, self.file.footer
        for index, group in enumerate(footer.row_groups):
            chunks = [chunk for chunk in self.file.chunks if chunk.row_group == index]
            group.ordinal, group.file_offset = index, chunks[0].pages[0].start
            group.total_byte_size = sum(chunk.meta.total_uncompressed_size for chunk in chunks)
            group.total_compressed_size = sum(chunk.meta.total_compressed_size for chunk in chunks)
            group.columns = [self.sealed_entry(chunk) for chunk in chunks]
        parameters = Struct("AesGcmV1", aad_file_unique=plan.file_id, supply_aad_prefix=not plan.stores_prefix)
        parameters.aad_prefix = plan.aad_prefix if plan.aad_prefix and plan.stores_prefix else None
        parameters = Struct("AesGcmV1") if plan.as_duckdb else parameters
        algorithm = Struct("EncryptionAlgorithm", **{"AES_GCM_CTR_V1" if plan.ctr else "AES_GCM_V1": parameters})
        key_metadata = plan.footer_key.metadata or None
        if not plan.plaintext_footer:
            crypto = Struct("FileCryptoMetaData", encryption_algorithm=algorithm, key_metadata=key_metadata)
            return encode(crypto) + self.module(plan.footer_key, Module.FOOTER, encode(footer))
        footer.encryption_algorithm, footer.footer_signing_key_metadata = algorithm, key_metadata
        sealed = self.module(plan.footer_key, Module.FOOTER, encode(footer))
        return encode(footer) + sealed[4:16] + sealed[-16:]


def encrypt(file: File, plan: Plan) -> File:
    """Changes `file`, whose `raw` becomes the encrypted file. Its chunks keep their plain metadata."""
    magic = b"PAR1" if plan.plaintext_footer else b"PARE"
    job = Encrypted(file, plan, bytearray(magic))
    for chunk in file.chunks:
        job.append_chunk(chunk)
    for chunk in file.chunks:
        job.append_indexes(chunk)
    file.footer_start, size = job.append(job.footer())
    file.raw = bytes(job.data) + struct.pack("<I", size) + magic
    return file
