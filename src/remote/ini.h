/* INI files, under the rules of Python's configparser, with which botocore reads the shared files of AWS. */
#ifndef CREAK_REMOTE_INI_H
#define CREAK_REMOTE_INI_H

#include "common.h"

/* A section's header, where `key` is NULL, or one of its settings. A line that is indented further than a setting
 * continues its value, after a line feed. Strings point into the file's text. */
typedef struct ini_entry {
    const char *section, *key, *value;
} ini_entry;

/* A zeroed one is empty. */
typedef struct ini_file {
    char *text;
    ini_entry *items;
    size_t count, capacity;
} ini_file;

/* A file that does not exist is empty. Errors name `name`, and quote nothing of the file. `out` is to be cleared either
 * way. */
creak_error *ini_read(const char *path, const char *name, ini_file *out);
void ini_clear(ini_file *file);

bool ini_has_section(const ini_file *file, const char *section);
/* The value in that section or else in [DEFAULT]. NULL if there is none, or if `section` is NULL. */
const char *ini_value(const ini_file *file, const char *section, const char *key);
/* Finds `key` among the "key = value" lines that continue an empty value, which may be NULL. The result is `*size`
 * bytes long, or NULL. */
const char *ini_nested_value(const char *value, const char *key, size_t *size);

#endif
