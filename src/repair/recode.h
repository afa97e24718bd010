/* Decodes a page, and encodes again the rows of it that are kept. */
#ifndef CREAK_REPAIR_RECODE_H
#define CREAK_REPAIR_RECODE_H

#include "file/bloom.h"
#include "file/page/body.h"
#include "format/encoding/values.h"
#include "repair/examine.h"
#include "repair/write/chunk_writer.h"

/* Set the first five members, and zero the rest. It has a walker of its own, since decoders overwrite their input. */
typedef struct recoder {
    const examined_chunk *found;
    const options *options;
    chunk_writer *writer;
    bloom_filter *bloom;   /* which gains the values, if its bits are loaded */
    bool writes_version_1; /* whatever the version of the source's pages */

    bool is_started;
    walker walk;
    budget memory;
    codec_workspace workspace;
    body_loader loader;
    value_decoder values, dictionary_decoder;
    value_block dictionary;
    buffer *dictionary_page, *fixed_entries, *fixed_values;
} recoder;

/* `lost` are ascending ranges of the row group, none of which ends before the page. May write several pages. */
creak_error *recode_page(recoder *coder, const examined_page *source, row_ranges lost);
void recoder_clear(recoder *coder);

#endif
