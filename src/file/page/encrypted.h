/* The scanner's part for an encrypted chunk, in which each page is two modules: its header and its payload. */
#ifndef CREAK_FILE_PAGE_ENCRYPTED_H
#define CREAK_FILE_PAGE_ENCRYPTED_H

#include "file/page/scanner.h"

/* As scanner_header. `where.page` is the page that is expected there, and any other fails with `authentication-failed`.
 */
creak_error *encrypted_header(scanner *scan, place where, int64_t limit, page *out);

/* As scanner_identify, where the only page that may be at `offset` is that of `next_number`. */
creak_error *encrypted_identify(scanner *scan, scanned_item *out);

/* Moves `offset` on to the next header of a later data page than the latest, or to `end`, and sets `next_number` to
 * that page's ordinal. Only a tag can show a header, and only by trying ordinals, so what is found is certain. */
creak_error *encrypted_skip_gap(scanner *scan);

/* Without a key, a page shows only by its frame: the lengths of its two modules. The first sets `out->size` to that of
 * the page at `offset`, or to 0. The second gives the first place before `limit` where a frame may start, or `limit`.
 */
creak_error *encrypted_identify_frame(scanner *scan, scanned_item *out);
size_t encrypted_find_frame(creak_bytes bytes, size_t limit);

/* Replaces `*payload`, the stored bytes of a page, by its plain bytes in `*room`, with the byte at `aligned_at` on a
 * 64-byte boundary. */
creak_error *encrypted_payload(const scanner *scan, place where, const page *latest, size_t aligned_at, buffer **room,
                               region *payload);

#endif
