#include "file/page/header.h"

static bool check_count(const char *name, int32_t value, fault *problem) {
    return value >= 0 ||
           FAIL(problem, PAGE_HEADER_INVALID, "The page header's %s is %" PRId32 ", below 0", name, value);
}

/* num_rows is left alone: several writers get it wrong, and the levels give the true count. */
static bool check_version_2(const page_header *header, fault *problem) {
    const data_page_header_v2 *details = &header->data_page_header_v2;
    if (!check_count("repetition_levels_byte_length", details->repetition_levels_byte_length, problem) ||
        !check_count("definition_levels_byte_length", details->definition_levels_byte_length, problem))
        return false;
    int64_t levels = (int64_t)details->repetition_levels_byte_length + details->definition_levels_byte_length;
    int32_t size = MIN(header->compressed_page_size, header->uncompressed_page_size);
    return levels <= size ||
           FAIL(problem, PAGE_HEADER_INVALID, "The page header gives %" PRId64 " bytes of levels in a page of %" PRId32,
                levels, size);
}

static bool check_part(const page_header *header, int field_id, const char *name, fault *problem) {
    return HAS(header, field_id) ||
           FAIL(problem, PAGE_HEADER_INVALID, "The page header has type %" PRId32 " but no %s", header->type, name);
}

bool header_check(page *parsed, fault *problem) {
    const page_header *header = &parsed->header;
    parsed->has_tag = parsed->has_stray_field = false;
    if (!check_count("compressed_page_size", header->compressed_page_size, problem) ||
        !check_count("uncompressed_page_size", header->uncompressed_page_size, problem))
        return false;
    switch (header->type) {
    case PAGE_DATA:
        parsed->number = 0;
        parsed->entries = header->data_page_header.num_values;
        parsed->encoding = header->data_page_header.encoding;
        return check_part(header, HEADER_DATA_PAGE, "data_page_header", problem) &&
               check_count("num_values", parsed->entries, problem);
    case PAGE_DATA_V2:
        parsed->number = 0;
        parsed->entries = header->data_page_header_v2.num_values;
        parsed->encoding = header->data_page_header_v2.encoding;
        return check_part(header, HEADER_DATA_PAGE_V2, "data_page_header_v2", problem) &&
               check_count("num_values", parsed->entries, problem) && check_version_2(header, problem);
    case PAGE_DICTIONARY:
        parsed->number = CREAK_DICTIONARY_PAGE;
        parsed->entries = header->dictionary_page_header.num_values;
        parsed->encoding = header->dictionary_page_header.encoding;
        return check_part(header, HEADER_DICTIONARY_PAGE, "dictionary_page_header", problem) &&
               check_count("num_values", parsed->entries, problem);
    default:
        /* Pages of other types are passed over, which must not happen to one that holds values. */
        parsed->number = CREAK_UNKNOWN;
        parsed->entries = parsed->encoding = 0;
        return !(HAS(header, HEADER_DATA_PAGE) || HAS(header, HEADER_DATA_PAGE_V2) ||
                 HAS(header, HEADER_DICTIONARY_PAGE)) ||
               FAIL(problem, PAGE_HEADER_INVALID, "The page header describes values, but has type %" PRId32,
                    header->type);
    }
}
