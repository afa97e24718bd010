#include "io/fetch.h"

creak_error *fetch_part(const input *in, file_part part, place where, int64_t offset, void *bytes, size_t size) {
    (void)part; /* all parts are fetched alike */
    return input_read(in, where, offset, bytes, size);
}
