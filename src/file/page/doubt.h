/* Which pages are in doubt. Damage that destroys a header seldom starts there, and the page before it may still decode:
 *
 *     | header  payload . . . 0 0 0 0 | 0 0 0 0 0  payload |
 *                             ^ unseen  ^ seen
 *
 * So a page without a CRC is not trusted if what follows it is damaged, unless the damage visibly starts later. */
#ifndef CREAK_FILE_PAGE_DOUBT_H
#define CREAK_FILE_PAGE_DOUBT_H

#include "file/page/walker.h"

/* Every header starts with three bytes: 0x15, twice its type, 0x15. One flipped bit among them does not count as a run
 * of damage. */
enum { HEADER_START_SIZE = 3 };

/* Whether damage that was found at `offset`, where a page ends, may have begun before it. Fails only with CREAK_IO. */
creak_error *damage_may_start_earlier(const creak_file *file, place where, int64_t offset, bool *out);

/* For a walk that may not go on to the next page of its chunk: the fault in that page's header, if that puts the page
 * before in doubt. It reads nothing if the walk holds the start of that header, and it is intact. */
creak_error *damage_after_page(const walker *walk);

/* For a chunk's last page, which ends at `end`: the fault in whatever the footer puts next in the file, if that puts
 * the page in doubt. It is the error that a read of that part would give. */
creak_error *damage_after_chunk(const chunk *ended, int64_t end);

#endif
