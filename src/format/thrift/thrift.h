/* Thrift's compact protocol: one interpreter, driven by a table for each struct of parquet.h. It never allocates. */
#ifndef CREAK_FORMAT_THRIFT_THRIFT_H
#define CREAK_FORMAT_THRIFT_THRIFT_H

#include "errors/fault.h"
#include "format/thrift/parquet.h"

typedef struct thrift_layout thrift_layout;

extern const thrift_layout layout_file_meta_data, layout_schema_element, layout_row_group, layout_column_chunk,
    layout_column_meta_data, layout_sorting_column, layout_key_value, layout_page_encoding_stats, layout_union,
    layout_page_header, layout_offset_index, layout_page_location, layout_column_index, layout_bloom_filter_header,
    layout_file_crypto_meta_data;

/* Why a struct did not parse. The caller chooses the reason, and words the text into its own message. */
typedef struct thrift_fault {
    bool ran_out;   /* more bytes might have helped */
    char text[160]; /* starts in lower case, and names the struct and field */
    /* Set on success too: a field was skipped that is not the format's next addition, by its type or its id. */
    bool has_stray_field;
} thrift_fault;

/* Parses one struct into `out`, which is of the layout's type, and moves `in` past it; on failure, to the fault. */
bool thrift_parse(const thrift_layout *layout, cursor *in, void *out, thrift_fault *problem);

/* Walks one list of the outermost struct in place of the interpreter, so that its bytes are passed over only once. */
typedef struct thrift_visitor {
    size_t member;                                                               /* the list's offset in the struct */
    bool (*visit)(void *self, cursor *in, int64_t count, thrift_fault *problem); /* moves past `count` elements */
    void *self;
} thrift_visitor;

bool thrift_parse_visiting(const thrift_layout *layout, cursor *in, void *out, const thrift_visitor *visitor,
                           thrift_fault *problem);

/* Each takes the first element off `list`, which is a copy that the caller walks and is not empty. The layout has
 * checked the elements' type and extent, so only a struct can fail, for a missing field. */
bool thrift_next_struct(thrift_list *list, const thrift_layout *layout, void *out, thrift_fault *problem);
int64_t thrift_next_integer(thrift_list *list);
bool thrift_next_bool(thrift_list *list);
creak_bytes thrift_next_binary(thrift_list *list);

#endif
