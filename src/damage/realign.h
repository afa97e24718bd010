/* Files from which bytes were dropped, or to which some were added, after the footer was made: a part of an upload that
 * is missing or was sent twice. All that follows such a splice lies at a fixed distance from where the footer says.
 *
 *     as written   | chunk 0 | chunk 1 | chunk 2 | chunk 3 | footer |
 *     as stored    | chunk 0 | chun|k 2 | chunk 3 | footer |
 *     realigned    | chunk 0 | ch...........k 2 | chunk 3 | footer |
 *
 * A realigned file reads as it was written, but for the pages that the splice touches, which are missing. So the rest
 * of the library goes by the footer's offsets, and needs to know nothing of this. */
#ifndef CREAK_DAMAGE_REALIGN_H
#define CREAK_DAMAGE_REALIGN_H

#include "file/file.h"

/* Older writers put a copy of a chunk's metadata after it, or give no length for a Bloom filter. If that is all that a
 * new footer leaves unclaimed before itself, notes that nothing is. Fails only with CREAK_IO. */
creak_error *claim_tail(const input *in, const options *limits, creak_metadata *footer);

/* If the file has splices, replaces `*file`, whose reference it takes over, by a realigned one. That keeps the first
 * open for as long as it lives. Costs no read where the footer leaves nothing unclaimed. A failure
 * leaves `*file` alone. */
creak_error *file_realign(creak_file **file);

/* For a plain read, which could take a moved page for the one that it wants: fails with the first splice. */
creak_error *file_check_alignment(const creak_file *file);

/* Consumes the first error of a file. If its chunk alone lies elsewhere than the footer says, gives that instead. */
creak_error *explain_by_shift(const creak_file *file, creak_error *error);

#endif
