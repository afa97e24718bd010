/* Takes the files under testdata/ apart into inputs for each target. */
#include "fuzz/targets.h"

#include "file/page/body.h"
#include "format/encoding/levels.h"
#include "support/reading.h"

#include <creak/rows.h>
#include <glob.h>
#include <stdlib.h>

enum { MAX_FILE_SIZE = 16 << 10, MAX_PAGE_SIZE = 4 << 10, PAGES_PER_CHUNK = 2 };

typedef struct seed_maker {
    seed_taker *take;
    void *self;
    uint8_t turn; /* varies the knobs from seed to seed */
} seed_maker;

static void add_seed(seed_maker *out, const target *which, knobs with, creak_bytes data) {
    text whole = {0};
    text_add_bytes(&whole, &with, sizeof with);
    text_add_bytes(&whole, data.data, data.size);
    out->take(out->self, which, bytes_in(&whole));
    free(whole.data);
    out->turn += 37;
}

static void seed_from_levels(seed_maker *out, level_bytes levels, uint8_t max_level, const page *this_page) {
    knobs with = {levels.encoding == ENCODING_BIT_PACKED, max_level, out->turn % 4, .count = this_page->entries};
    if (max_level)
        add_seed(out, target_named("levels"), with, levels.bytes);
}

/* The entries that are not null, as far as the levels decode. */
static size_t count_values(const chunk *in, const page *this_page, level_bytes definition) {
    uint8_t defined = in->leaf->field->defined_level;
    if (!defined || !page_is_data(this_page))
        return this_page->entries;
    level_decoder decoder;
    levels_start(&decoder, &portable_kernels, definition.encoding, definition.bytes, defined, "Definition");
    uint8_t level[1 + BUFFER_SLACK];
    fault problem;
    size_t values = 0;
    for (int32_t i = 0; i < this_page->entries && levels_decode(&decoder, level, 1, &problem); i++)
        values += level[0] == defined;
    return values;
}

static void seed_from_body(seed_maker *out, const chunk *in, const page *this_page, const page_body *body) {
    int32_t encoding = !page_is_data(this_page)                           ? ENCODING_PLAIN
                       : this_page->encoding == ENCODING_PLAIN_DICTIONARY ? ENCODING_RLE_DICTIONARY
                                                                          : this_page->encoding;
    knobs with = {
        in->leaf->field->type != CREAK_TYPE_STRING,    in->leaf->physical,     out->turn % 4, in->leaf->width - 1,
        count_values(in, this_page, body->definition), out->turn % 2 ? 8 : 300};
    for (const target *which = targets; which->name; which++)
        if (which->run == fuzz_values && which->encoding == encoding)
            add_seed(out, which, with, region_bytes(body->values));
    if (page_is_data(this_page)) {
        seed_from_levels(out, body->definition, in->leaf->field->defined_level, this_page);
        seed_from_levels(out, body->repetition, in->leaf->field->repetition_level, this_page);
    }
}

static void seed_from_pages(seed_maker *out, const chunk *in, creak_bytes file) {
    options limits = options_default();
    limits.max_page_bytes = MAX_PAGE_SIZE;
    budget allowance = {.limit = limits.max_memory_bytes};
    codec_workspace workspace = {0};
    body_loader loader = {.options = &limits, .budget = &allowance, .workspace = &workspace};
    walker walk;
    walker_start(&walk, in, NULL);
    page this_page;
    page_body body;
    bool done = false;
    while (walk.data_pages < PAGES_PER_CHUNK && !reason_of(walker_next(&walk, &this_page, &done)) && !done) {
        if (this_page.number == CREAK_UNKNOWN || this_page.entries > UINT16_MAX ||
            reason_of(body_load(&loader, &walk, &this_page, &body)))
            continue;
        seed_from_body(out, in, &this_page, &body);
        knobs with = {.kind = in->stored.meta_data.codec, .size = this_page.header.uncompressed_page_size};
        if (with.kind != CODEC_UNCOMPRESSED && this_page.header.type != PAGE_DATA_V2)
            add_seed(out, target_named("codec"), with,
                     (creak_bytes){file.data + this_page.offset + this_page.header_size,
                                   this_page.header.compressed_page_size});
    }
    walker_clear(&walk);
    body_loader_clear(&loader);
    codec_workspace_clear(&workspace);
}

static void seed_from_parts(seed_maker *out, const creak_file *file, creak_bytes bytes) {
    const creak_metadata *metadata = file->metadata;
    add_seed(out, target_named("footer"), (knobs){.size = metadata->chunk_count ? metadata->chunks->footer_offset : 0},
             metadata->footer);
    if (!metadata->group_count || reason_of(group_check(file, 0)))
        return;
    chunk parsed;
    for (int32_t column = 0; column < metadata->groups->stored.columns.count; column++)
        if (!reason_of(chunk_parse(file, 0, column, &parsed)) && !reason_of(chunk_check(&parsed)))
            seed_from_pages(out, &parsed, bytes);
}

/* Whether the struct has such a field, and it is not null. */
static bool stored_bytes(creak_rows *parts, const char *name, text *out) {
    const creak_field *fields = creak_rows_schema(parts);
    for (int32_t i = 0; i < creak_field_child_count(fields); i++)
        if (strcmp(creak_field_name(creak_field_child(fields, i)), name) == 0 && !creak_rows_is_null(parts, i)) {
            creak_bytes bytes = creak_rows_bytes(parts, i);
            text_add_bytes(out, bytes.data, bytes.size);
            return true;
        }
    return false;
}

static void seed_from_variants(seed_maker *out, const creak_scan *scan, int32_t column) {
    creak_rows *rows = creak_rows_open(scan);
    while (creak_rows_next(rows)) {
        text pair = {0};
        creak_rows *parts = creak_rows_is_null(rows, column) ? NULL : creak_rows_enter(rows, column);
        knobs with = {.size = parts && stored_bytes(parts, "metadata", &pair) ? pair.size : 0};
        if (with.size && stored_bytes(parts, "value", &pair))
            add_seed(out, target_named("variant"), with, bytes_in(&pair));
        free(pair.data);
    }
    reason_of(creak_rows_close(rows));
}

/* Conditions on each column, whose literals are the column's own values. */
static void seed_from_filters(seed_maker *out, uint8_t file) {
    static const char *const forms[][3] = {{"", " = ", ""},
                                           {"NOT (", " >= ", ") OR NULL"},
                                           {"", " NOT IN (", ", NULL)"},
                                           {"", " BETWEEN -1.5e3 AND ", ""},
                                           {"(", " <> ", " AND TRUE)"}};
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, filtered_files[file]);
    creak_rows *rows = creak_rows_open(scan);
    for (size_t form = 0; form < COUNT_OF(forms) && creak_rows_next(rows); form++)
        for (int32_t column = 0; column < creak_field_child_count(creak_rows_schema(rows)); column++) {
            const char *name = creak_field_name(creak_field_child(creak_rows_schema(rows), column));
            const char *quote = creak_rows_json(rows, column).data[0] == '"' ? "'" : "";
            text filter = {0};
            if (creak_rows_is_null(rows, column))
                text_format(&filter, "\"%s\" IS NOT NULL", name);
            else
                text_format(&filter, "%s%s%s%s%s%s%s", forms[form][0], name, forms[form][1], quote,
                            (const char *)creak_rows_text(rows, column).data, quote, forms[form][2]);
            add_seed(out, target_named("filter"), (knobs){.kind = file}, bytes_in(&filter));
            free(filter.data);
        }
    REQUIRE(!reason_of(creak_rows_close(rows)));
    creak_scan_free(scan);
}

static void seed_from_file(seed_maker *out, const char *path) {
    size_t size;
    char *contents = file_contents(path, &size);
    creak_bytes bytes = {(const uint8_t *)contents, size};
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_memory(scan, path, contents, size);
    creak_file *file = NULL;
    if (size <= MAX_FILE_SIZE) {
        uint8_t turn = out->turn;
        knobs varied = {turn & ~1, turn / 3, turn / 2, turn / 8, turn, turn};
        add_seed(out, target_named("read"), (knobs){.kind = turn, .step = turn}, bytes);
        add_seed(out, target_named("read"), varied, bytes);
        add_seed(out, target_named(strstr(path, "/encrypted/") ? "encrypted" : "verify"), varied, bytes);
        add_seed(out, target_named("many"), varied, bytes);
        add_seed(out, target_named("repair"), varied, bytes);
    }
    /* Damaged files are mostly copies of one another. */
    if (size <= MAX_FILE_SIZE && !strstr(path, "/corrupt/") && !reason_of(creak_file_open(scan, 0, &file))) {
        seed_from_parts(out, file, bytes);
        add_seed(out, target_named("infer"), (knobs){.mode = out->turn}, bytes);
        const creak_field *root = creak_metadata_schema(file->metadata);
        for (int32_t column = 0; column < creak_field_child_count(root); column++)
            if (creak_field_type(creak_field_child(root, column)) == CREAK_TYPE_VARIANT)
                seed_from_variants(out, scan, column);
    }
    creak_file_free(file);
    creak_scan_free(scan);
    free(contents);
}

/* Leaves out the file's last `dropped` bytes. */
static void seed_from_text(seed_maker *out, const char *name, const char *path, size_t dropped) {
    size_t size;
    char *contents = file_contents(path, &size);
    add_seed(out, target_named(name), (knobs){0}, (creak_bytes){(const uint8_t *)contents, size - dropped});
    free(contents);
}

/* A build without URLs has none of these targets. */
static void seed_remote_targets(seed_maker *out) {
    static const char *const seeds[][2] = {
        {"aws-file",
         "[DEFAULT]\nregion: eu-west-1\n; note\n[profile work]\r\ncredential_process = keys 'a b' \"c\\\"\"\n"
         "s3 =\n  endpoint_url = http://localhost:9000\n  addressing_style = path\n"},
        {"s3-answer", "HTTP/1.1 206 Partial\r\nContent-Range: bytes 0-9/*\r\nContent-Length: 10\r\nETag: \"a\"\r\n"
                      "Accept-Ranges: none\r\nLast-Modified: then\r\nx-amz-bucket-region: eu-west-1\r\n\n"
                      "<Error><Code>SlowDown</Code><Region>eu-west-1</Region></Error>"},
        {"s3-answer", "\n<ListBucketResult><EncodingType>url</EncodingType><IsTruncated>true</IsTruncated>"
                      "<Contents><Key>a+b%3D1/&amp;</Key><Size>0</Size></Contents>"
                      "<NextContinuationToken>next</NextContinuationToken></ListBucketResult>"},
        {"url", "https://user:pass%20word@[::1]:8443/a b/%41.parquet?signature=1#part"},
        {"url", "s3://lake/year=2024/*.parquet?secret"},
    };
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        if (target_named(seeds[i][0]))
            add_seed(out, target_named(seeds[i][0]), (knobs){0}, bytes_of_text(seeds[i][1]));
}

static void seed_schemas(seed_maker *out) {
    static const char *const seeds[] = {
        "id BIGINT NOT NULL, `a b` STRING COMMENT 'c', t TIMESTAMP(3) WITH TIME ZONE -- note\nd DECIMAL(12,2)",
        "CREATE TABLE t(a INTEGER[][2] DEFAULT(1), s STRUCT(x BLOB, \"y\" MAP(VARCHAR, TIME)), e ENUM('a'));",
        "struct<a:array<int not null> field_id 3,b:binary(40),c:void>",
        "root\n |-- a: array (nullable = false)\n |    |-- element: struct\n |    |    |-- b: long\n |-- c: date\n",
        "+--+--+\n|col_name|data_type|\n|a|int|\n\xe2\x94\x82 b \xe2\x94\x82 DOUBLE \xe2\x94\x82\n",
    };
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        add_seed(out, target_named("schema"), (knobs){.kind = out->turn}, bytes_of_text(seeds[i]));
}

void seeds_make(seed_taker *take, void *self) {
    seed_maker out = {take, self, 0};
    glob_t found;
    REQUIRE(glob("testdata/*/*.parquet", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        seed_from_file(&out, found.gl_pathv[i]);
    globfree(&found);
    seed_from_text(&out, "baseline", FUZZED_BASELINE_FOLDER "/baseline", strlen("end 0123456789abcdef\n"));
    seed_from_text(&out, "key-file", "testdata/encrypted/keys", 0);
    seed_remote_targets(&out);
    seed_schemas(&out);
    for (int file = 0; file < FILTERED_FILE_COUNT; file++)
        seed_from_filters(&out, file);
}
