#include "file/baseline/saving.h"

#include "file/baseline/baseline.h"
#include "file/baseline/hashing.h"
#include "io/output.h"

#include <stdlib.h>

enum { BLOCK_SIZE = 64 << 10 };

struct baseline_writer {
    creak_output *output;
    uint64_t hash; /* of what was written */
    text unwritten;
};

creak_error *baseline_writer_open(const char *path, baseline_writer **out) {
    baseline_writer *writer = *out = calloc(1, sizeof *writer);
    if (!writer)
        return error_no_memory(path);
    return creak_output_open(path, CREAK_REPLACE_TEXT, &writer->output);
}

void baseline_writer_free(baseline_writer *writer) {
    if (!writer)
        return;
    creak_output_free(writer->output);
    free(writer->unwritten.data);
    free(writer);
}

void baseline_writer_start(baseline_writer *writer, const char *root, uint64_t root_identity) {
    text_format(&writer->unwritten, BASELINE_START "%d\n", BASELINE_VERSION);
    field_encode(&writer->unwritten, root);
    text_format(&writer->unwritten, " %016" PRIx64 "\n", root_identity);
}

creak_error *baseline_writer_lock(baseline_writer *writer, bool *is_file) {
    return output_lock(writer->output, is_file);
}

static creak_error *flush(baseline_writer *writer) {
    text *unwritten = &writer->unwritten;
    if (unwritten->failed)
        return error_no_memory(NULL);
    size_t size = unwritten->size;
    unwritten->size = 0;
    writer->hash = hash_continue(writer->hash, (creak_bytes){(const uint8_t *)unwritten->data, size});
    return creak_output_write(writer->output, unwritten->data, size);
}

creak_error *baseline_writer_add(baseline_writer *writer, const char *name, const char *entry) {
    field_encode(&writer->unwritten, name);
    text_add(&writer->unwritten, " ");
    text_add(&writer->unwritten, entry);
    text_add(&writer->unwritten, "\n");
    return writer->unwritten.size >= BLOCK_SIZE ? flush(writer) : NULL;
}

creak_error *baseline_writer_commit(baseline_writer *writer) {
    creak_error *error = flush(writer);
    text_format(&writer->unwritten, BASELINE_END "%016" PRIx64 "\n", writer->hash);
    if (error || (error = flush(writer)))
        return error;
    creak_output *output = writer->output;
    writer->output = NULL;
    return creak_output_commit(output);
}
