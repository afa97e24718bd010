#include "repair/footer.h"

#include "base/json.h"
#include "format/schema/find.h"
#include "repair/write/chunk_writer.h"

#include <stdio.h>
#include <stdlib.h>

/* Of a top-level column. */
static bool is_kept(const repair_job *job, const creak_field *column) {
    return column->leaf_count ? job->kept_as[column->first_leaf] != CREAK_UNKNOWN : !job->scan->columns.count;
}

/* The key-value metadata of a repair's output: the source's, less what the repair has made false. */

enum { MOST_FALSE_PARTS = 256 }; /* each costs a search of the values */

static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static bool is_text(creak_bytes bytes, const char *wanted) {
    return bytes_equal(bytes, bytes_of_text(wanted));
}

static creak_bytes first_element(creak_bytes list) {
    cursor in = json_inside(list);
    return json_next(&in);
}

/* A name with an escape is taken to be that of a column that is left out. */
static bool names_kept_column(const repair_job *job, creak_bytes quoted) {
    const creak_field *root = job_schema(job)->root;
    for (int32_t i = 0; i < root->child_count && quoted.size >= 2; i++)
        if (is_text((creak_bytes){quoted.data + 1, quoted.size - 2}, root->children[i].name))
            return is_kept(job, &root->children[i]);
    return false;
}

/* GeoParquet names its geometry columns, and for each perhaps one with the bounding box of every row. */
static bool geo_names_only_kept_columns(const repair_job *job, creak_bytes geo) {
    cursor columns = json_inside(json_member(geo, "\"columns\""));
    for (creak_bytes name; (name = json_next(&columns)).size;) {
        creak_bytes path =
            json_member(json_member(json_member(json_next(&columns), "\"covering\""), "\"bbox\""), "\"xmin\"");
        if (!names_kept_column(job, name) || (path.size && !names_kept_column(job, first_element(path))))
            return false;
    }
    return true;
}

/* Readers take the columns from these, so they must not outlive a column. */
static bool names_lost_column(const repair_job *job, const key_value *pair) {
    static const char *const restating[] = {"ARROW:schema", "pandas", SPARK_SCHEMA_KEY, "parquet.avro.schema",
                                            "avro.schema"};
    for (size_t i = 0; i < COUNT_OF(restating); i++)
        if (is_text(pair->key, restating[i]))
            return true;
    return is_text(pair->key, "geo") && !geo_names_only_kept_columns(job, pair->value);
}

/* Arrow's readers refuse a whole file for an ARROW:schema that is not Base64, and can do without one. */
static bool is_unreadable(const key_value *pair) {
    for (size_t i = 0; is_text(pair->key, "ARROW:schema") && i < pair->value.size; i++)
        if (pair->value.data[i] != '=' && !memchr(base64, pair->value.data[i], sizeof base64 - 1))
            return true;
    return false;
}

/* pandas stores a range index as its bounds. A rebuilt footer may have those of another file. */
static creak_bytes stale_range(const repair_job *job, creak_bytes pandas) {
    creak_bytes range = first_element(json_member(pandas, "\"index_columns\""));
    char rows[24];
    snprintf(rows, sizeof rows, "%" PRId64, job->writer.rows);
    bool counts_rows = is_text(json_member(range, "\"start\""), "0") && is_text(json_member(range, "\"stop\""), rows) &&
                       is_text(json_member(range, "\"step\""), "1");
    bool has_own_rows = job->writer.rows == job->file->metadata->rows && !metadata_is_rebuilt(job->file->metadata);
    return is_text(json_member(range, "\"kind\""), "\"range\"") && !counts_rows && !has_own_rows ? range
                                                                                                 : (creak_bytes){0};
}

/* The bytes of a value that are to be blanked, which may be none. */
typedef struct false_part {
    creak_bytes bytes;
    const char *what;
} false_part;

/* With its key and one comma. A rebuilt footer may have the box of another file. */
static creak_bytes foreign_box(const repair_job *job, creak_bytes column) {
    cursor in = json_inside(column);
    const uint8_t *previous_end = NULL;
    for (creak_bytes key; metadata_is_rebuilt(job->file->metadata) && (key = json_next(&in)).size;
         previous_end = in.at) {
        json_next(&in);
        if (!is_text(key, "\"bbox\""))
            continue;
        const uint8_t *start = previous_end ? previous_end : key.data,
                      *end = previous_end ? in.at : json_next(&in).data;
        return (creak_bytes){start, (size_t)(end - start)};
    }
    return (creak_bytes){0};
}

typedef LIST(false_part) false_parts;

static bool find_false_parts(const repair_job *job, const key_value *pair, false_parts *out) {
    creak_bytes range = is_text(pair->key, "pandas") ? stale_range(job, pair->value) : (creak_bytes){0};
    bool has_memory =
        !range.size || out->count >= MOST_FALSE_PARTS ||
        LIST_PUSH(out, (false_part){range, "The range index in the key 'pandas' does not fit the rows that are saved"});
    cursor columns =
        json_inside(is_text(pair->key, "geo") ? json_member(pair->value, "\"columns\"") : (creak_bytes){0});
    while (has_memory && json_next(&columns).size && out->count < MOST_FALSE_PARTS) {
        creak_bytes box = foreign_box(job, json_next(&columns));
        has_memory =
            !box.size || LIST_PUSH(out, (false_part){box, "A bounding box in the key 'geo' may be that of other rows"});
    }
    return has_memory;
}

static void blank(uint8_t *bytes, size_t size, const false_parts *parts) {
    for (const false_part *each = parts->items; each < parts->items + parts->count; each++) {
        uint8_t *found = size ? memmem(bytes, size, each->bytes.data, each->bytes.size) : NULL;
        if (found)
            memset(found, ' ', each->bytes.size);
    }
}

/* Arrow's schema holds a copy of the other keys. Three bytes are four digits, and a last group with padding, which is
 * past any text, stays as it is. False without memory. */
static bool blank_in_base64(char *digits, size_t size, const false_parts *parts) {
    const char *padding = memchr(digits, '=', size);
    size_t groups = (padding ? (size_t)(padding - digits) : size) / 4;
    uint8_t *plain = malloc(3 * groups + 1);
    for (size_t i = 0; plain && i < groups; i++) {
        uint32_t bits = 0;
        for (size_t digit = 0; digit < 4; digit++)
            bits = bits << 6 | (uint32_t)(strchr(base64, digits[4 * i + digit]) - base64);
        memcpy(plain + 3 * i, (uint8_t[]){(uint8_t)(bits >> 16), (uint8_t)(bits >> 8), (uint8_t)bits}, 3);
    }
    if (!plain)
        return false;
    blank(plain, 3 * groups, parts);
    for (size_t i = 0; i < groups; i++)
        for (size_t digit = 0; digit < 4; digit++)
            digits[4 * i + digit] =
                base64[(plain[3 * i] << 16 | plain[3 * i + 1] << 8 | plain[3 * i + 2]) >> (18 - 6 * digit) & 63];
    free(plain);
    return true;
}

static void add_pair(repair_job *job, key_value pair, creak_bytes original, const false_parts *parts,
                     list_writer *out) {
    text value = {0};
    if (parts->count && pair.value.size &&
        (is_text(pair.key, "pandas") || is_text(pair.key, "geo") || is_text(pair.key, "ARROW:schema"))) {
        text_add_bytes(&value, pair.value.data, pair.value.size);
        if (!value.failed && is_text(pair.key, "ARROW:schema"))
            value.failed = !blank_in_base64(value.data, value.size, parts);
        else if (!value.failed)
            blank((uint8_t *)value.data, value.size, parts);
        file_writer_check_memory(&job->writer, !value.failed);
        pair.value = text_bytes(&value);
    }
    list_add_struct(out, &layout_key_value, &pair, original);
    free(value.data);
}

/* Consumes `finding`. */
static void note_left_out(repair_job *job, error_list *list, creak_error *finding) {
    finding = error_with_more(finding, ", and is left out");
    file_writer_check_memory(&job->writer,
                             error_is_loss(finding) && report_add(job->report, list, creak_error_copy(finding)));
    creak_error_free(finding);
}

/* The next pair that is to be written. Those that are not are noted if `notes`. */
static bool next_pair(repair_job *job, thrift_list *pairs, bool keeps_all, bool notes, key_value *pair,
                      creak_bytes *original) {
    creak_report *report = job->report;
    place where = place_of_file(report->file);
    while (pairs->count > 0) {
        *original = pairs->bytes;
        thrift_fault problem;
        bool is_parsed = thrift_next_struct(pairs, &layout_key_value, pair, &problem);
        bool is_sound = is_parsed && !is_unreadable(pair);
        if (is_sound && (keeps_all || !names_lost_column(job, pair)))
            return true;
        if (notes && is_sound)
            note_left_out(job, &report->warnings,
                          ERROR_AT(where, KEY_DROPPED, "The key '%.*s' describes columns that are not kept",
                                   (int)pair->key.size, pair->key.data));
        else if (notes)
            note_left_out(job, &report->repair.mended,
                          ERROR_AT(where, FOOTER_INVALID, "%s",
                                   is_parsed ? "The value of the key ARROW:schema is not Base64"
                                             : "An entry of the key-value metadata has no key"));
    }
    return false;
}

/* The values stay as they are stored, so their calendar must still be marked once Spark's schema is gone. */
static void list_calendar_marks(list_writer *out) {
    static const char *const keys[] = {SPARK_LEGACY_DATES_KEY, SPARK_LEGACY_INT96_KEY};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        list_add_struct(out, &layout_key_value, &(key_value){.key = bytes_of_text(keys[i])}, NO_ORIGINAL);
}

/* Call it after the last row group. `keeps_all` is of the columns. The report is told of all that is left out, and the
 * writer of a lack of memory. */
static void list_key_values(repair_job *job, bool keeps_all, list_writer *out) {
    false_parts parts = {0};
    key_value pair;
    creak_bytes original;
    thrift_list pairs = job->file->metadata->stored.key_value_metadata;
    while (next_pair(job, &pairs, keeps_all, true, &pair, &original))
        file_writer_check_memory(&job->writer, find_false_parts(job, &pair, &parts));
    for (size_t i = 0; i < parts.count; i++)
        note_left_out(job, &job->report->warnings,
                      ERROR_AT(place_of_file(job->report->file), KEY_DROPPED, "%s", parts.items[i].what));
    pairs = job->file->metadata->stored.key_value_metadata;
    while (next_pair(job, &pairs, keeps_all, false, &pair, &original))
        add_pair(job, pair, original, &parts, out);
    if (!keeps_all && job->file->metadata->calendar.rest_on_spark_schema)
        list_calendar_marks(out);
    free(parts.items);
}

/* The columns that are kept, and the rest of the footer. */

static creak_error *choose_column(repair_job *job, field_finder *finder, const char *name) {
    const creak_field *chosen;
    creak_error *error = field_finder_find(finder, name, job->report->file, &chosen);
    if (error)
        return error;
    if (chosen->parent != finder->root)
        return ERROR_AT(place_of_file(job->report->file), BAD_ARGUMENT,
                        "A repair keeps or leaves out whole columns, and '%s' is a part of one", name);
    for (int32_t i = 0; i < chosen->leaf_count; i++)
        job->kept_as[chosen->first_leaf + i] = 0;
    return NULL;
}

creak_error *choose_columns(repair_job *job) {
    const name_list *names = &job->scan->columns;
    int32_t leaves = job_schema(job)->leaf_count;
    if (!(job->kept_as = calloc((size_t)leaves + 1, sizeof *job->kept_as)))
        return job_no_memory(job);
    for (int32_t i = 0; i < leaves && names->count; i++)
        job->kept_as[i] = CREAK_UNKNOWN;
    creak_error *error = NULL;
    field_finder finder = {.root = job_schema(job)->root};
    for (size_t i = 0; i < names->count && !error; i++)
        error = choose_column(job, &finder, names->items[i]);
    field_finder_clear(&finder);
    for (int32_t i = 0, kept = 0; i < leaves; i++)
        if (job->kept_as[i] != CREAK_UNKNOWN)
            job->kept_as[i] = kept++;
    return error;
}

static int32_t count_kept(const repair_job *job) {
    const creak_field *root = job_schema(job)->root;
    int32_t count = 0;
    for (int32_t i = 0; i < root->child_count; i++)
        count += is_kept(job, &root->children[i]);
    return count;
}

/* The schema has been built from these elements, so each parses. */
static schema_element next_element(thrift_list *elements) {
    schema_element element;
    thrift_fault cannot_happen;
    thrift_next_struct(elements, &layout_schema_element, &element, &cannot_happen);
    return element;
}

/* Elements are parsed and written, not copied, since some writers store a repetition as a bool, or leave it out. */
static void list_schema(const repair_job *job, list_writer *out) {
    const creak_field *root = job_schema(job)->root;
    thrift_list elements = job->file->metadata->stored.schema;
    creak_bytes original = elements.bytes;
    schema_element element = next_element(&elements);
    element.num_children = count_kept(job);
    list_add_struct(out, &layout_schema_element, &element, original);
    for (const creak_field *column = root->children; column < root->children + root->child_count; column++) {
        for (int32_t i = 0; i <= column->node->descendants; i++) {
            original = elements.bytes;
            element = next_element(&elements);
            MARK(&element, ELEMENT_REPETITION_TYPE);
            if (is_kept(job, column))
                list_add_struct(out, &layout_schema_element, &element, original);
        }
    }
}

static void list_column_orders(const repair_job *job, list_writer *out) {
    const schema *columns = job_schema(job);
    for (int32_t i = 0; i < columns->leaf_count; i++)
        if (job->kept_as[i] != CREAK_UNKNOWN)
            list_add_struct(out, &layout_union, &(thrift_union){.kind = written_order(&columns->leaves[i])},
                            NO_ORIGINAL);
}

static bool holds(creak_bytes bytes, const char *part) {
    return bytes.size && memmem(bytes.data, bytes.size, part, strlen(part));
}

/* Copied pages still have their writer's quirks, so readers must go on seeing that writer and its version. parquet-java
 * understands only "NAME version NUMBER (build TEXT)", so the mark goes into the text. */
void add_repaired_by(text *out, creak_bytes created_by) {
    static const char mark[] = "repaired by creak ";
    if (holds(created_by, mark)) {
        text_add_bytes(out, created_by.data, created_by.size);
        return;
    }
    if (!created_by.size)
        created_by = bytes_of_text("unknown version 0.0.0");
    bool has_build = holds(created_by, "(build") && created_by.data[created_by.size - 1] == ')';
    text_add_bytes(out, created_by.data, created_by.size - has_build);
    text_format(out, "%s%s%s)",
                has_build                        ? ", "
                : holds(created_by, " version ") ? " (build "
                                                 : " (",
                mark, CREAK_VERSION);
}

void write_footer(repair_job *job) {
    const creak_metadata *metadata = job->file->metadata;
    list_writer elements = {0}, pairs = {0}, orders = {0};
    text created_by = {0};
    list_schema(job, &elements);
    list_key_values(job, count_kept(job) == job_schema(job)->root->child_count, &pairs);
    list_column_orders(job, &orders);
    add_repaired_by(&created_by, metadata->stored.created_by);
    file_meta_data described = {
        .version = metadata->stored.version,
        .schema = list_written(&elements, &created_by),
        .key_value_metadata = list_written(&pairs, &created_by),
        .column_orders = list_written(&orders, &created_by),
        .created_by = text_bytes(&created_by),
    };
    MARK(&described, FOOTER_CREATED_BY);
    MARK(&described, FOOTER_COLUMN_ORDERS);
    if (pairs.count)
        MARK(&described, FOOTER_KEY_VALUE_METADATA);
    file_writer_check_memory(&job->writer, !created_by.failed);
    file_writer_finish(&job->writer, described, metadata->footer);
    list_writer_clear(&elements);
    list_writer_clear(&pairs);
    list_writer_clear(&orders);
    free(created_by.data);
}
