#include "page/header.h"

#include "file/writer.h"

static bool check_count(const char *name, int32_t value, fault *problem) {
    return value >= 0 ||
           FAIL(problem, PAGE_HEADER_INVALID, "The page header's %s is %" PRId32 ", below 0", name, value);
}

static bool check_version_2(const leaf *column, const page_header *header, fault *problem) {
    const data_page_header_v2 *details = &header->data_page_header_v2;
    if (!check_count("num_rows", details->num_rows, problem) ||
        !check_count("repetition_levels_byte_length", details->repetition_levels_byte_length, problem) ||
        !check_count("definition_levels_byte_length", details->definition_levels_byte_length, problem))
        return false;
    int64_t levels = (int64_t)details->repetition_levels_byte_length + details->definition_levels_byte_length;
    int32_t size = MIN(header->compressed_page_size, header->uncompressed_page_size);
    if (levels > size)
        return FAIL(problem, PAGE_HEADER_INVALID,
                    "The page header gives %" PRId64 " bytes of levels in a page of %" PRId32, levels, size);
    bool flat = column->field->repetition_level == 0;
    if (flat ? details->num_rows != details->num_values : details->num_rows > details->num_values)
        return FAIL(problem, PAGE_HEADER_INVALID, "The page header gives %" PRId32 " rows for %" PRId32 " values%s",
                    details->num_rows, details->num_values, flat ? " of a column without lists" : "");
    return true;
}

static bool check_part(const page_header *header, int field_id, const char *name, fault *problem) {
    return HAS(header, field_id) ||
           FAIL(problem, PAGE_HEADER_INVALID, "The page header has type %" PRId32 " but no %s", header->type, name);
}

bool header_check(const leaf *column, page *of, fault *problem) {
    const page_header *header = &of->header;
    if (!check_count("compressed_page_size", header->compressed_page_size, problem) ||
        !check_count("uncompressed_page_size", header->uncompressed_page_size, problem))
        return false;
    switch (header->type) {
    case PAGE_DATA:
        of->entries = header->data_page_header.num_values;
        of->encoding = header->data_page_header.encoding;
        return check_part(header, HEADER_DATA_PAGE, "data_page_header", problem) &&
               check_count("num_values", of->entries, problem);
    case PAGE_DATA_V2:
        of->entries = header->data_page_header_v2.num_values;
        of->encoding = header->data_page_header_v2.encoding;
        return check_part(header, HEADER_DATA_PAGE_V2, "data_page_header_v2", problem) &&
               check_count("num_values", of->entries, problem) && check_version_2(column, header, problem);
    case PAGE_DICTIONARY:
        of->entries = header->dictionary_page_header.num_values;
        of->encoding = header->dictionary_page_header.encoding;
        return check_part(header, HEADER_DICTIONARY_PAGE, "dictionary_page_header", problem) &&
               check_count("num_values", of->entries, problem);
    default:
        /* Pages of other types are passed over, which must not happen to one that holds values. */
        of->entries = of->encoding = 0;
        return !(HAS(header, HEADER_DATA_PAGE) || HAS(header, HEADER_DATA_PAGE_V2) ||
                 HAS(header, HEADER_DICTIONARY_PAGE)) ||
               FAIL(problem, PAGE_HEADER_INVALID, "The page header describes values, but has type %" PRId32,
                    header->type);
    }
}

int64_t page_declared_rows(const chunk *in, const page *of) {
    if (in->leaf->field->repetition_level == 0)
        return of->entries;
    if (of->header.type == PAGE_DATA_V2 && !chunk_writer_bug(in, BUG_V2_NUM_ROWS))
        return of->header.data_page_header_v2.num_rows;
    return CREAK_UNKNOWN;
}
