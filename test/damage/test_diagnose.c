/* Diagnoses of files that are larger than what is read of them. The small ones are fixtures. */
#include "base/cursor.h"
#include "support/expect.h"
#include "support/reading.h"

#define SIZE (INT64_C(5) << 30)
#define NO_MAGIC "[big] Not a Parquet file (invalid magic number at end): "

/* Five GiB: the two ends, and between them a repeated byte. */
typedef struct sparse_file {
    const char *head, *tail;
    uint8_t filler;
    int64_t bytes_read;
} sparse_file;

static creak_error *sparse_stat(void *handle, int64_t *size, char identity[CREAK_IDENTITY_SIZE]) {
    (void)handle;
    identity[0] = '\0';
    *size = SIZE;
    return NULL;
}

static creak_error *sparse_read(void *handle, int64_t offset, void *bytes, size_t length, size_t *received) {
    sparse_file *file = handle;
    int64_t head_end = (int64_t)strlen(file->head), tail_start = SIZE - (int64_t)strlen(file->tail);
    for (int64_t i = 0, at = offset; i < (int64_t)length; i++, at++)
        ((uint8_t *)bytes)[i] = at < head_end     ? file->head[at]
                                : at < tail_start ? file->filler
                                                  : file->tail[at - tail_start];
    file->bytes_read += (int64_t)(*received = length);
    return NULL;
}

static creak_error *diagnosis(const char *head, uint8_t filler, const char *tail) {
    static const creak_source source = {.size = sizeof source, .stat = sparse_stat, .read_at = sparse_read};
    sparse_file file = {head, tail, filler, 0};
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_source(scan, "big", &source, &file);
    creak_error *error = error_of_scan(scan);
    assert_in_range(file.bytes_read, 1, 256 << 10);
    return error;
}

static void the_ends_of_a_large_file_are_enough(void **state) {
    (void)state;
    expect_error(diagnosis("a,b\n1,2\n", 'x', "\n"), NOT_PARQUET, NO_MAGIC "it holds CSV text of 5368709120 bytes");
    expect_error(diagnosis("", 0, ""), NOT_PARQUET, NO_MAGIC "its 5368709120 bytes start and end with zeros");
    expect_error(diagnosis("PAR1", 0x91, ""), FILE_TRUNCATED,
                 "[big] The file is truncated, or is still being written: it starts as Parquet, but its 5368709120 "
                 "bytes end with no footer or magic number");
    expect_error(diagnosis("PARE", 0, ""), FILE_TRUNCATED,
                 "[big] The file is truncated, or its end was never written: it starts as Parquet, but at least the "
                 "last 65536 of its 5368709120 bytes are zeros, with no footer or magic number");
}

static void a_magic_number_in_the_data_is_no_footer(void **state) {
    (void)state;
    creak_error *error = diagnosis("PAR1", 0x91, "\x10\x01\x01\x01PAR1 and more");
    assert_int_equal(creak_error_reason(error), CREAK_REASON_FILE_TRUNCATED);
    creak_error_free(error);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ends_of_a_large_file_are_enough),
        cmocka_unit_test(a_magic_number_in_the_data_is_no_footer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
