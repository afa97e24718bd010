/* Listing a folder on disk. */
#ifndef CREAK_IO_FOLDER_H
#define CREAK_IO_FOLDER_H

#include "io/input.h"
#include "io/listing.h"

/* Appends the file at `path`, which is not opened yet, or the files under that folder, as far as `rules` choose them;
 * on failure, none. With `carries_on`, a folder that cannot be listed stands as a file that cannot be opened. */
creak_error *origins_of_path(const char *path, listing *rules, bool carries_on, origin_list *out);

#endif
