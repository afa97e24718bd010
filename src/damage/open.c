#include "damage/open.h"

#include "damage/diagnose.h"
#include "damage/realign.h"
#include "damage/recover/footer_doubt.h"
#include "damage/recover/joined.h"
#include "damage/recover/rebuild.h"
#include "damage/unframe.h"
#include "file/changes.h"
#include "file/encryption.h"
#include "file/supplied.h"
#include "format/crypto/keys.h"

creak_error *creak_file_read_metadata(creak_file *file, creak_metadata **out) {
    if (out)
        *out = NULL;
    if (!file || !out)
        return ERROR_AT(place_of_file(creak_file_name(file)), BAD_ARGUMENT,
                        "The file or result of creak_file_read_metadata is NULL");
    creak_error *error = file_enter(file);
    if (error)
        return error;
    creak_metadata *footer;
    error = metadata_read(&file->input, &file->limits, file->keys, &footer);
    if (error)
        error = diagnose(&file->input, error);
    else if (!(error = claim_tail(&file->input, &file->limits, footer)) &&
             !(error = joined_probe(&file->input, footer, &file->limits)))
        error = find_omitted_group(&file->input, footer, &file->limits);
    error = file_unless_changed(file, error);
    file_leave(file);
    if (error)
        creak_metadata_free(footer);
    else
        *out = footer;
    return error;
}

static creak_error *ask_supplier(creak_file *file, footer_supplier supplier) {
    const char *name = file->input.name;
    creak_metadata *metadata = NULL;
    creak_error *error = supplier.supply(supplier.self, file, &metadata);
    file->metadata = metadata;
    file->supplied = true;
    if (error) {
        place where = error_place(error);
        where.file = name;
        return error_moved_to(error, where);
    }
    if (!metadata)
        return ERROR_AT(place_of_file(name), METADATA_SOURCE_EMPTY,
                        "The metadata source gave neither a footer nor an error");
    if ((error = file_enter(file))) /* the callback may have closed the file */
        return error;
    error = supplied_footer_check(metadata, &file->input, &file->limits);
    file_leave(file);
    return error;
}

static creak_error *authenticate(creak_file *file) {
    creak_error *error = file_enter(file);
    if (error)
        return error;
    error = file_final_error(file, file_authenticate(file));
    file_leave(file);
    return error;
}

/* Gives `*file` up after an error. */
static creak_error *finish_opening(creak_file **file, creak_error *error) {
    if (!error && !(error = file_compare_with_baseline(*file)))
        return NULL;
    creak_file_free(*file);
    *file = NULL;
    return error;
}

creak_error *file_open(origin *from, const options *limits, footer_supplier supplier, creak_file **out) {
    creak_error *error = file_open_bare(from, limits, out);
    creak_file *file = *out;
    if (!file)
        return error;
    file->keys = keys_share(supplier.keys);
    error = supplier.supply ? ask_supplier(file, supplier) : creak_file_read_metadata(file, &file->metadata);
    if (!error && (file->keys || file->metadata->encryption.is_used))
        error = authenticate(file);
    return finish_opening(out, error);
}

static bool concerns_envelope(const creak_error *error) {
    switch (creak_error_reason(error)) {
    case CREAK_REASON_FILE_TRUNCATED:
    case CREAK_REASON_BAD_MAGIC:
    case CREAK_REASON_FOOTER_INVALID:
    case CREAK_REASON_SCHEMA_INVALID:
    case CREAK_REASON_FILES_CONCATENATED:
    case CREAK_REASON_OFFSETS_SHIFTED: return true;
    default: return false;
    }
}

/* Consumes `cause`. Whatever was concluded from bytes that have changed meanwhile gives way to `file-changed`. */
static creak_error *open_rebuilt(origin *from, const options *limits, const recovery_hints *hints, creak_error *cause,
                                 creak_file **out, recovery_findings *found) {
    creak_error *error = file_open_bare(from, limits, out);
    if (*out)
        error = finish_opening(out, file_final_error(*out, recover_footer(*out, hints, cause, found)));
    creak_error_free(cause);
    return error;
}

static creak_error *find_unframed(origin *from, origin **out) {
    input in;
    creak_error *error = input_open(from, &in);
    if (error)
        return error;
    error = origin_without_frames(&in, out);
    input_close(&in);
    return error;
}

static creak_error *open_with_some_footer(origin *from, const options *limits, footer_supplier supplier,
                                          const recovery_hints *hints, creak_file **out, recovery_findings *found) {
    creak_error *cause = file_open(from, limits, supplier, out), *error = NULL;
    bool is_unknown = creak_error_reason(cause) == CREAK_REASON_NOT_PARQUET;
    origin *unframed = NULL;
    if ((is_unknown || concerns_envelope(cause)) && (error = find_unframed(from, &unframed))) {
        creak_error_free(cause);
        return error;
    }
    if (unframed) {
        error = findings_add(&found->mended, cause, from->name);
        cause = error ? error : file_open(unframed, limits, (footer_supplier){.keys = supplier.keys}, out);
    }
    /* A file that has lost both of its ends is searched only if the caller expects Parquet in it. */
    bool may_have_pages = concerns_envelope(cause) ||
                          (creak_error_reason(cause) == CREAK_REASON_NOT_PARQUET && has_schema_source(hints, limits));
    if (may_have_pages && accepts_plaintext(supplier.keys, limits))
        cause = open_rebuilt(unframed ? unframed : from, limits, hints, cause, out, found);
    origin_release(unframed);
    return cause;
}

/* Whether nothing has been assumed so far, and nothing vouches for the footer. */
static bool has_only_its_footer(const creak_file *file, const recovery_findings *found) {
    return !found->losses.count && !found->mended.count && !file->splices.count && !file->expected &&
           !file->metadata->encryption.is_used;
}

creak_error *file_open_despite_damage(scan_file source, const options *limits, footer_supplier supplier,
                                      const recovery_hints *hints, creak_file **out, recovery_findings *found) {
    *found = (recovery_findings){0};
    *out = source.open ? file_retain(source.open) : NULL;
    creak_error *error = *out ? NULL : open_with_some_footer(source.origin, limits, supplier, hints, out, found);
    if (!error)
        error = file_realign(out);
    if (!error && !source.open && has_only_its_footer(*out, found))
        error = file_unless_changed(*out, reconsider_footer(*out, hints, found));
    if (!error)
        return NULL;
    recovery_findings_clear(found);
    creak_file_free(*out);
    *out = NULL;
    return error;
}
