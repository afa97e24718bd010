#include "format/codec/job.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

static bool starts_gzip(const cursor *in) {
    return cursor_left(in) >= 2 && in->at[0] == 0x1f && in->at[1] == 0x8b;
}

/* RFC 1950: method 8, in a header that is a multiple of 31. Some writers put this framing under the GZIP codec. */
static bool starts_zlib(const cursor *in) {
    return cursor_left(in) >= 2 && (in->at[0] & 0x0f) == 8 && (in->at[0] << 8 | in->at[1]) % 31 == 0;
}

static bool inflate_member(codec_job *job, struct inflate_state *state, cursor *in) {
    codec_spill spill;
    isal_inflate_init(state);
    state->crc_flag = starts_gzip(in) ? ISAL_GZIP : ISAL_ZLIB;
    state->next_in = (uint8_t *)in->at;
    state->avail_in = (uint32_t)cursor_left(in);
    while (job->produced <= job->size) {
        size_t room;
        state->next_out = job_room(job, &spill, &room);
        state->avail_out = (uint32_t)room;
        int status = isal_inflate(state);
        job->produced += room - state->avail_out;
        if (status != ISAL_DECOMP_OK)
            return job_fail(job, status == ISAL_INCORRECT_CHECKSUM ? DATA_FAILS_CHECKSUM : DATA_IS_CORRUPT);
        if (state->block_state == ISAL_BLOCK_FINISH) {
            /* Whole bytes that are still in the bit buffer were not part of this member. */
            in->at = in->end - state->avail_in - state->read_in_length / 8;
            break;
        }
        if (state->avail_out > 0)
            return job_fail(job, DATA_ENDS_EARLY);
    }
    return true;
}

bool run_gzip(codec_job *job) {
    if (!job->workspace->inflate)
        job->workspace->inflate = malloc(sizeof(struct inflate_state));
    if (!job->workspace->inflate)
        return FAIL_NO_MEMORY(job->problem);
    cursor in = cursor_over(job->compressed);
    if (!starts_gzip(&in) && !starts_zlib(&in))
        return job_fail(job, "they do not start with a gzip header");
    do {
        if (!inflate_member(job, job->workspace->inflate, &in))
            return false;
        if (job->produced > job->size)
            return true;
    } while (starts_gzip(&in));
    return cursor_left(&in) == 0 || job_fail(job, DATA_HAS_EXTRA);
}
