#include "file/changes.h"

#include "file/baseline/hashing.h"
#include "file/baseline/root.h"
#include "io/disk.h"
#include "io/fetch.h"

#include <stdlib.h>

static uint64_t hash_of_schema(const creak_metadata *metadata) {
    return metadata ? hash_continue(0, metadata->stored.schema.bytes) : 0;
}

/* Whatever cannot be placed for sure is left to the rest. False without memory. */
static bool add_chunks(fingerprint *print, const creak_metadata *metadata) {
    int64_t columns = metadata->schema.leaf_count;
    if (!LIST_RESERVE(&print->columns, (size_t)columns) || !LIST_RESERVE(&print->chunks, (size_t)metadata->chunk_count))
        return false;
    for (int64_t i = 0; i < columns; i++)
        print->columns.items[print->columns.count++] = metadata->schema.leaves[i].node->path;
    for (int64_t group = 0; group < metadata->group_count; group++)
        for (int64_t i = 0; i < MIN(columns, metadata->groups[group].stored.columns.count); i++) {
            const chunk_entry *entry = &metadata->groups[group].chunks[i];
            if (entry->size > 0 && !entry->overlaps &&
                range_within(entry->start, entry->size, 0, metadata->footer_start))
                print->chunks.items[print->chunks.count++] = (hashed_chunk){group, i, entry->start, entry->size};
        }
    return true;
}

creak_error *fingerprint_begin(const input *in, const creak_metadata *metadata, fingerprint *out) {
    *out = (fingerprint){.rows = metadata ? metadata->rows : CREAK_UNKNOWN,
                         .size = in->size,
                         .modified = modification_of(in),
                         .footer_size = metadata ? in->size - metadata->footer_start : 0,
                         .schema_hash = hash_of_schema(metadata)};
    if (metadata && !add_chunks(out, metadata))
        return error_no_memory(in->name);
    creak_error *error = hash_of_footer(in, out, &out->footer_hash);
    return error ? error : hash_of_rest(in, out, &out->rest_hash);
}

static creak_error *describe(const fingerprint *expected, const input *in, bool footer_differs, bool rest_differs) {
    place where = place_of_file(in->name);
    if (in->size != expected->size)
        return ERROR_AT(where, BASELINE_MISMATCH,
                        "The file has %" PRId64 " bytes, and had %" PRId64 " when the baseline was saved", in->size,
                        expected->size);
    if (!footer_differs && !rest_differs)
        return NULL;
    const char *parts = !expected->footer_size ? "Bytes of the file have"
                        : !rest_differs        ? "The footer has"
                        : !footer_differs      ? "Bytes outside the chunks and the footer, such as an index, have"
                                               : "The footer and other bytes outside the chunks have";
    return ERROR_AT(place_at(where, rest_differs ? CREAK_UNKNOWN : in->size - expected->footer_size), BASELINE_MISMATCH,
                    "%s changed since the baseline was saved", parts);
}

creak_error *compare_outside_chunks(const fingerprint *expected, const input *in, const creak_metadata *metadata,
                                    outer_change *out) {
    *out = (outer_change){0};
    uint64_t footer_hash, rest_hash = expected->rest_hash;
    creak_error *error = hash_of_footer(in, expected, &footer_hash);
    if (!error && in->size == expected->size)
        error = hash_of_rest(in, expected, &rest_hash);
    if (error)
        return error;
    bool footer_differs = footer_hash != expected->footer_hash;
    creak_error *mismatch = describe(expected, in, footer_differs, rest_hash != expected->rest_hash);
    if (!mismatch || creak_error_is(mismatch, CREAK_IO))
        return mismatch;
    uint8_t trailer[TRAILER_SIZE] = {0};
    if (metadata && in->size >= TRAILER_SIZE)
        error =
            fetch_part(in, PART_ENVELOPE, place_of_file(in->name), in->size - TRAILER_SIZE, trailer, sizeof trailer);
    if (error) {
        creak_error_free(mismatch);
        return error;
    }
    out->mismatch = mismatch;
    out->has_own_footer = metadata && memcmp(trailer + MAGIC_SIZE, "PAR", 3) == 0 &&
                          metadata->footer_start + load_u32(trailer) + TRAILER_SIZE == in->size;
    out->may_be_rewrite = out->has_own_footer && (footer_differs || !expected->footer_size) &&
                          strcmp(expected->modified, modification_of(in)) != 0;
    return NULL;
}

creak_error *chunk_changed(const fingerprint *expected, const hashed_chunk *part, const input *in) {
    place where = place_at(place_of_file(in->name), part->start);
    where.row_group = part->row_group;
    where.column = expected->columns.items[part->column];
    return ERROR_AT(where, BASELINE_MISMATCH,
                    "The chunk, of %" PRId64 " bytes at offset %" PRId64 ", has changed since the baseline was saved",
                    part->size, part->start);
}

creak_error *file_rewritten(const fingerprint *expected, const input *in, int64_t rows) {
    creak_error *error = ERROR_AT(place_of_file(in->name), FILE_REWRITTEN,
                                  "The file was written again since the baseline was saved, so the old hashes do not "
                                  "apply: it has %" PRId64 " row%s",
                                  rows, rows == 1 ? "" : "s");
    return expected->rows == CREAK_UNKNOWN ? error : error_with_more(error, ", and had %" PRId64, expected->rows);
}

static creak_error *find_fingerprint(creak_file *file, const baseline *stored) {
    char *name = baseline_name_for(stored, file->input.name), *entry = NULL;
    if (!name)
        return error_no_memory(file->input.name);
    const baseline_line *line = baseline_line_named(stored, name);
    free(name);
    if (!line)
        return NULL;
    creak_error *error = baseline_read_entry(stored, line, &entry);
    error = error ? error : fingerprint_parse(entry, stored->file.name, &file->own_fingerprint);
    free(entry);
    return error;
}

/* A rebuilt footer has its schema from another file, whose writer may spell it otherwise. */
static bool has_same_schema(const fingerprint *expected, const creak_metadata *metadata, bool has_own_footer) {
    if (has_own_footer)
        return hash_of_schema(metadata) == expected->schema_hash;
    bool is_same = (size_t)metadata->schema.leaf_count == expected->columns.count;
    for (size_t i = 0; is_same && i < expected->columns.count; i++)
        is_same = strcmp(metadata->schema.leaves[i].node->path, expected->columns.items[i]) == 0;
    return is_same;
}

static creak_error *set_warning(creak_file *file, creak_error *warning) {
    file->baseline_warning = warning;
    return error_is_loss(warning) ? NULL : creak_error_copy(warning);
}

creak_error *file_compare_with_baseline(creak_file *file) {
    const baseline *stored = file->limits.baseline;
    file->limits.baseline = NULL; /* the file may outlive it */
    const input *in = &file->input;
    const fingerprint *expected = &file->own_fingerprint;
    creak_error *error = stored ? find_fingerprint(file, stored) : NULL;
    if (!stored || error)
        return error;
    if (!expected->modified)
        return set_warning(file, ERROR_AT(place_of_file(in->name), NOT_IN_BASELINE,
                                          "The baseline does not list the file, so no change to it can be seen"));
    outer_change change;
    if ((error = compare_outside_chunks(expected, in, file->metadata, &change)))
        return error;
    /* A read cannot learn beforehand that the file is sound. One of the same size has more likely been damaged. */
    if (change.may_be_rewrite && in->size != expected->size) {
        creak_error_free(change.mismatch);
        return set_warning(file, file_rewritten(expected, in, file->metadata->rows));
    }
    if (change.mismatch && !has_same_schema(expected, file->metadata, change.has_own_footer))
        return error_with_more(change.mismatch, "; its schema is not as it was, so none of its rows can be trusted");
    file->expected = expected;
    file->change = change.mismatch;
    return NULL;
}

creak_error *chunk_compare_with_baseline(const chunk *parsed) {
    const creak_file *file = parsed->file;
    /* Without a footer, the baseline has only one hash for the whole file. */
    if (!file->expected || !file->expected->footer_size || parsed->size == 0)
        return NULL;
    place where = chunk_place(parsed);
    const hashed_chunk *part =
        fingerprint_chunk(file->expected, parsed->row_group, parsed->leaf - file->metadata->schema.leaves);
    if (!part)
        return ERROR_AT(place_at(where, parsed->start), BASELINE_MISMATCH,
                        "The file had no such chunk when the baseline was saved");
    uint64_t hash = ~part->hash;
    creak_error *error =
        part->size == parsed->size ? hash_of_range(&file->input, where, parsed->start, parsed->size, &hash) : NULL;
    if (error || hash == part->hash)
        return error;
    return error_moved_to(chunk_changed(file->expected, part, &file->input), place_at(where, part->start));
}
