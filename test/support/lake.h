/* Small lakes in a scratch folder, and their audits in a line of text. */
#ifndef CREAK_TEST_LAKE_H
#define CREAK_TEST_LAKE_H

#include <creak/creak.h>

/* Copies a file of testdata/, as put_file writes. */
void put_fixture(const char *path, const char *fixture);
/* Changes one bit, counted from the end if `offset` is negative, and leaves the modification time as it was. */
void flip_bit(const char *path, int64_t offset, int bit);

/* Any but `source` may be NULL. */
typedef struct lake_audit {
    const char *source, *baseline, *save_to, *forget, *exclude;
    int32_t threads;
    bool forgets_others;
} lake_audit;

/* Writes "NAME:VERDICT" for each file, with ",REASON" for each error and warning and a space between files, and gives
 * the audit's own error. It allocates nothing itself. */
creak_error *audit_lake(lake_audit how, char *out, size_t size);

#endif
