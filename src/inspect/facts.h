/* The named facts of one item, each as text, as a number and as JSON. */
#ifndef CREAK_INSPECT_FACTS_H
#define CREAK_INSPECT_FACTS_H

#include "base/names.h"
#include "format/schema/schema.h"

enum { MOST_FACTS = 28 };

typedef struct fact {
    const char *name;
    int64_t number;
    size_t text_start; /* in `texts` */
} fact;

/* A zeroed one is empty. A fact that is absent shows only in the JSON, as null. */
typedef struct facts {
    fact known[MOST_FACTS];
    size_t count;
    text texts; /* each with its NUL */
    text json;  /* the members of an object, without its braces */
    text scratch;
    size_t words; /* in the list that was started last */
} facts;

void facts_reset(facts *item);
void facts_clear(facts *item);
bool facts_failed(const facts *item);
/* NULL if it is absent. */
const fact *facts_find(const facts *item, const char *name);

void fact_number(facts *item, const char *name, bool present, int64_t number);
/* Absent if it is CREAK_UNKNOWN. */
void fact_known_number(facts *item, const char *name, int64_t number);
void fact_flag(facts *item, const char *name, bool flag);
void fact_bytes(facts *item, const char *name, bool present, creak_bytes bytes);
/* Absent if it is NULL. */
void fact_string(facts *item, const char *name, const char *string);
/* The name of an enum's value, or for one that has none "unknown (N)". */
const char *enum_name(const char *name, int32_t value, char room[24]);
/* A bound of the column. */
void fact_stored(facts *item, const char *name, bool present, const leaf *column, creak_bytes stored);

/* A list of words: an array in JSON, and with commas between them in the text. */
void fact_list_start(facts *item, const char *name);
void fact_list_add(facts *item, const char *word, const char *suffix);
void fact_list_end(facts *item);
/* An array in JSON, and a line for each in the text. */
void fact_lines(facts *item, const char *name, const name_list *lines);

/* Adds `"name": ` to the JSON alone, for the caller to follow with a value. */
text *fact_json_only(facts *item, const char *name);

#endif
