/* The way into a file. A plain read stops at what is wrong with it, and says what that is. Salvage, an audit, an
 * inspection and a repair all go on by the same steps, so they see the same rows:
 *
 *     open --> unwrap (unframe.h) --> rebuild the footer (recover/recover.h), or realign the bytes (realign.h) */
#ifndef CREAK_DAMAGE_OPEN_H
#define CREAK_DAMAGE_OPEN_H

#include "damage/recover/recover.h"

/* The file as it is stored. The result has one reference, and is open until creak_file_close or the last
 * creak_file_free. */
creak_error *file_open(origin *from, const options *limits, footer_supplier supplier, creak_file **out);

/* A file to read, which may be open already. */
typedef struct scan_file {
    origin *origin;
    creak_file *open; /* NULL unless it was added already open */
} scan_file;

/* The file as it was written, as far as that can be told, with one reference. What had to be assumed is in `found` and
 * in the file's `splices`. After a failure there is nothing to free or clear. The caller has entered a source that is
 * open. */
creak_error *file_open_despite_damage(scan_file source, const options *limits, footer_supplier supplier,
                                      const recovery_hints *hints, creak_file **out, recovery_findings *found);

#endif
