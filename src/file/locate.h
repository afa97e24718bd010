/* The one pass over a footer's bytes, which finds where each row group's chunks lie. */
#ifndef CREAK_FILE_LOCATE_H
#define CREAK_FILE_LOCATE_H

#include "file/metadata.h"
#include "format/thrift/thrift.h"

/* Parses `metadata->footer`, and fills in the stored struct, the groups, the chunks, their reach and the rows. */
creak_error *locate_chunks(creak_metadata *metadata, const char *file, const options *limits);

typedef enum chunk_fit { CHUNK_FITS, CHUNK_OUTSIDE_DATA, CHUNK_DICTIONARY_OUTSIDE } chunk_fit;

/* Where a chunk's pages start. Writers leave either offset 0 or unset, so it is the smaller positive one. */
static inline int64_t chunk_start(int64_t dictionary_offset, int64_t data_offset) {
    bool has_dictionary = dictionary_offset > 0 && (data_offset <= 0 || dictionary_offset < data_offset);
    return has_dictionary ? dictionary_offset : data_offset;
}

/* A chunk without bytes, or with neither values nor an offset, lies nowhere. */
static inline bool chunk_is_void(int64_t start, int64_t size, int64_t values) {
    return size == 0 || (start == 0 && values == 0);
}

chunk_fit chunk_fit_of(int64_t dictionary_offset, int64_t data_offset, int64_t size, int64_t footer_start);

#endif
