/* Counts a file's rows, and tries again only when the error says that this may help.
 * usage: retry FILE */
#include <creak/creak.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum { ATTEMPTS = 3, FIRST_PAUSE_NANOS = 100000000 };

/* Starts from nothing, so that no row of a failed attempt counts twice. */
static creak_error *count_rows(const creak_scan *scan, int64_t *count) {
    creak_batches *batches = creak_batches_open(scan);
    for (*count = 0; creak_batches_next(batches);)
        *count += creak_batches_rows(batches);
    return creak_batches_close(batches);
}

int main(int argc, char **argv) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, argc == 2 ? argv[1] : NULL);

    int64_t count;
    creak_error *error = count_rows(scan, &count);
    for (int attempt = 1; attempt < ATTEMPTS && creak_error_retryable(error); attempt++) {
        fprintf(stderr, "trying again after: %s\n", creak_error_message(error));
        creak_error_free(error);
        nanosleep(&(struct timespec){.tv_nsec = (long)FIRST_PAUSE_NANOS << (attempt - 1)}, NULL);
        error = count_rows(scan, &count);
    }
    creak_scan_free(scan);

    if (error)
        fprintf(stderr, "%s\n%s\n", creak_error_message(error), creak_error_advice(error));
    else
        printf("%" PRId64 " rows\n", count);
    int status = creak_error_code(error);
    creak_error_free(error);
    return status;
}
