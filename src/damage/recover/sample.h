/* A few values of a listed page, which is read again for them. */
#ifndef CREAK_DAMAGE_RECOVER_SAMPLE_H
#define CREAK_DAMAGE_RECOVER_SAMPLE_H

#include "damage/recover/page_list.h"
#include "file/page/scanner.h"

enum { SAMPLE_SIZE = 32 };

/* It points into itself, so it is not copied. */
typedef struct page_sampler {
    const page_list *taken;
    creak_bytes values[SAMPLE_SIZE]; /* the latest sample, as bounds.h has values, in the page's order */
    size_t count;

    scanner scan;
    budget memory;
    page_fitter fitter;
    text bytes;
} page_sampler;

void sampler_start(page_sampler *sampler, const input *in, const options *limits, const page_list *taken);
void sampler_clear(page_sampler *sampler);

/* What pages say of a leaf. A later one outweighs an earlier. */
typedef enum page_answer { PAGE_IS_UNREADABLE, PAGE_MISFITS, PAGE_FITS } page_answer;

/* Raises `*answer` to that of the page at `offset`, which need not be listed. Fails with CREAK_IO, a limit or a bad
 * header. */
creak_error *sampler_try_page(page_sampler *sampler, int64_t offset, int32_t column, page_answer *answer);

/* Both fail only with CREAK_IO. A page that is damaged, or does not fit the leaf, gives no value. */

/* Values from near the start of the page, or of the dictionary that is listed with it. */
creak_error *sampler_take(page_sampler *sampler, uint32_t index, const leaf *column);
/* The value of the first entry of a chunk's first page; none for a null. */
creak_error *sampler_take_first(page_sampler *sampler, uint32_t index, const leaf *column);

#endif
