#include "repair/companions.h"

#include "io/disk.h"

#include <stdlib.h>
#include <unistd.h>

#define REGISTER_ANEW(how) \
    "has the source's size, so do not put the output in its place: " how ", and append the output's rows to the table"

/* What may lie in the source's folder or in one above it. */
static const struct table_mark {
    const char *name, *remedy;
} marks[] = {
    {"_delta_log", "The Delta log " REGISTER_ANEW("move the source away, run FSCK REPAIR TABLE")},
    {"metadata/version-hint.text", "The Iceberg table " REGISTER_ANEW("remove the source from the table")},
    {".hoodie", "The Hudi table " REGISTER_ANEW("remove the source from the table")},
    {"_metadata",
     "The summary has the source's offsets: if the output takes its place, delete the summary or write it anew"},
};

/* Leaves `path` as it was. */
static bool warn_if_there(creak_report *report, text *path, const char *name, const char *remedy, bool *is_there) {
    size_t size = path->size;
    text_add(path, name);
    if (path->failed)
        return false;
    *is_there = access(path->data, F_OK) == 0;
    creak_error *warning =
        *is_there ? ERROR_AT(place_of_file(report->file), DESCRIBED_ELSEWHERE, "%s (%s)", remedy, path->data) : NULL;
    text_end_at(path, path->data + size);
    bool has_memory =
        !warning || (error_is_loss(warning) && report_add(report, &report->warnings, creak_error_copy(warning)));
    creak_error_free(warning);
    return has_memory;
}

bool warn_of_companions(creak_report *report, const origin *source) {
    char *real = origin_is_disk_file(source) ? realpath(source->name, NULL) : NULL;
    if (!real)
        return true;
    const char *name = strrchr(real, '/') + 1;
    text path = {0}, checksums = {0};
    text_add_bytes(&path, real, (size_t)(name - real));
    text_format(&checksums, ".%s.crc", name);
    bool is_there[COUNT_OF(marks)] = {0};
    bool has_memory = !checksums.failed && warn_if_there(report, &path, checksums.data,
                                                         "Spark and Hadoop compare the source with the checksums "
                                                         "beside it: if the output takes its place, delete them",
                                                         &(bool){false});
    for (size_t size = path.size; has_memory && size > 0; size--) {
        if (real[size - 1] != '/')
            continue;
        text_end_at(&path, path.data + size);
        for (size_t i = 0; has_memory && i < COUNT_OF(marks); i++)
            has_memory = is_there[i] || warn_if_there(report, &path, marks[i].name, marks[i].remedy, &is_there[i]);
    }
    free(real);
    free(path.data);
    free(checksums.data);
    return has_memory;
}
