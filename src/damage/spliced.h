/* A view of a file in which bytes that were dropped or added no longer move what follows. damage/realign.h finds them.
 */
#ifndef CREAK_DAMAGE_SPLICED_H
#define CREAK_DAMAGE_SPLICED_H

#include "file/file.h"

void splices_clear(splice_list *splices);

/* Replaces `*file` by such a view, which takes over its reference. Empties `splices`, which are in order. On failure
 * `*file` is left alone. */
creak_error *file_reopen_spliced(creak_file **file, splice_list *splices);

#endif
