/* Finding the parts of JSON text. They are delimited and not parsed, so any bytes will do, and a string keeps its
 * quotes and escapes. */
#ifndef CREAK_BASE_JSON_H
#define CREAK_BASE_JSON_H

#include "base/cursor.h"

/* The place before the first part of an object or array. */
cursor json_inside(creak_bytes json);
/* Gives the next key or value, and moves past it. Empty at the end. */
creak_bytes json_next(cursor *in);
/* `key` has its quotes. Empty if the object has no such member. */
creak_bytes json_member(creak_bytes object, const char *key);

#endif
