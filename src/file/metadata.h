/* A parsed footer. Chunks are only located here, and are parsed when they are used: wide footers are mostly unread. */
#ifndef CREAK_FILE_METADATA_H
#define CREAK_FILE_METADATA_H

#include "file/calendar.h"
#include "format/schema/schema.h"
#include "io/input.h"

#include <creak/file.h>
#include <creak/keys.h>

enum { MAGIC_SIZE = 4, TRAILER_SIZE = 8 };

typedef struct chunk_entry {
    int64_t start, size;    /* of its pages; both 0 if it has none in this file, or they cannot be where it says */
    uint32_t footer_offset; /* of its ColumnChunk */
    uint32_t overlaps : 31; /* 1 + the index in `chunks` of one that claims some of the same bytes, or 0 */
    uint32_t is_cut : 1;    /* the footer was rebuilt, and the chunk lacks its last pages or all of them */
} chunk_entry;

typedef struct group_entry {
    row_group stored;
    int64_t first_row;         /* counted from the file's first */
    const chunk_entry *chunks; /* `stored.columns.count` of them, which a damaged footer makes other than the leaves */
} group_entry;

/* A zeroed one is that of a file that is not encrypted. */
typedef struct footer_encryption {
    bool is_used;
    bool is_by_duckdb; /* see `cipher` */
    encryption_algorithm algorithm;
    creak_bytes key_metadata; /* of the footer's key */
    creak_bytes stored;       /* all that lies before the trailer, if the footer is encrypted; owned */
    creak_bytes module;       /* the footer's, at the end of that */
} footer_encryption;

/* What the footer says of the end of the file's data. */
typedef struct data_reach {
    int64_t end;        /* of the last thing that it refers to; of a Bloom filter without a length, its start */
    int64_t open_bloom; /* the offset of the last Bloom filter without a length, or 0 */
    int64_t last_chunk; /* the offset of the last chunk, or 0 */
} data_reach;

struct creak_metadata {
    reference_count references;
    creak_bytes footer;  /* owned */
    size_t footer_spare; /* its bytes after the FileMetaData, unless they are a signature */
    int64_t footer_start, file_size;
    char identity[CREAK_IDENTITY_SIZE];
    uint64_t query_hash; /* of the input that it was read from */
    file_meta_data stored;
    schema schema;
    calendar_marks calendar;
    footer_encryption encryption;
    group_entry *groups;
    int64_t group_count;
    chunk_entry *chunks; /* of all row groups, in order */
    int64_t chunk_count;
    chunk_entry **by_start; /* those that have bytes, in order; NULL if that is just `chunks` */
    data_reach reach;
    int64_t unclaimed_tail; /* bytes between its last part and itself; CREAK_UNKNOWN if some part is out of bounds */
    int64_t placed_count;   /* how many have bytes */
    int64_t rows;           /* the sum over the row groups */
    size_t memory;          /* the bytes that it holds */
};

/* The four bytes that the file starts and ends with. */
static inline const char *metadata_magic(const creak_metadata *metadata) {
    return metadata->encryption.stored.data ? "PARE" : "PAR1";
}

/* Whether the footer was made by recovery, and lies nowhere in the file. */
static inline bool metadata_is_rebuilt(const creak_metadata *metadata) {
    return metadata->footer_start == metadata->file_size;
}

enum { FOOTER_START_SIZE = 4 };

/* What a FileMetaData starts with: a version from 0 to 2, and then a list of structs, which is the schema. */
static inline bool is_footer_start(const uint8_t bytes[FOOTER_START_SIZE]) {
    return bytes[0] == 0x15 && bytes[1] <= 4 && bytes[2] == 0x19 && (bytes[3] & 0x0f) == 0x0c;
}

/* Finds, reads and parses the footer. Fails with `bad-magic` if there is no trailer, and does not ask why. */
creak_error *metadata_read(const input *in, const options *limits, creak_keys *keys, creak_metadata **out);
/* Parses a footer that was found or made by other means, and takes over its bytes, which are from malloc. The data is
 * taken to end at `footer_start`. */
creak_error *metadata_parse(const input *in, creak_bytes footer, int64_t footer_start, const options *limits,
                            creak_metadata **out);

#endif
