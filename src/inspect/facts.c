#include "inspect/facts.h"

#include "reader/decode/scalar.h"

#include <stdio.h>
#include <stdlib.h>

static void empty(text *string) {
    string->size = 0;
    text_add(string, "");
}

void facts_reset(facts *item) {
    item->count = 0;
    empty(&item->texts);
    empty(&item->json);
}

void facts_clear(facts *item) {
    free(item->texts.data);
    free(item->json.data);
    free(item->scratch.data);
}

bool facts_failed(const facts *item) {
    return item->texts.failed || item->json.failed || item->scratch.failed;
}

const fact *facts_find(const facts *item, const char *name) {
    for (size_t i = 0; i < item->count; i++) {
        if (strcmp(item->known[i].name, name) == 0)
            return &item->known[i];
    }
    return NULL;
}

text *fact_json_only(facts *item, const char *name) {
    text_add(&item->json, item->json.size ? ", \"" : "\"");
    text_add(&item->json, name);
    text_add(&item->json, "\": ");
    return &item->json;
}

/* Returns `present`. If so, the caller adds the value to both the texts and the JSON. */
static bool start(facts *item, const char *name, bool present, int64_t number) {
    text_add(fact_json_only(item, name), present ? "" : "null");
    if (present) {
        text_add_bytes(&item->texts, "", 1);
        item->known[item->count++] = (fact){name, number, item->texts.size};
    }
    return present;
}

static void add_to_both(facts *item, const char *literal) {
    text_add(&item->texts, literal);
    text_add(&item->json, literal);
}

void fact_number(facts *item, const char *name, bool present, int64_t number) {
    char digits[24];
    if (!start(item, name, present, number))
        return;
    snprintf(digits, sizeof digits, "%" PRId64, number);
    add_to_both(item, digits);
}

void fact_known_number(facts *item, const char *name, int64_t number) {
    fact_number(item, name, number != CREAK_UNKNOWN, number);
}

void fact_flag(facts *item, const char *name, bool flag) {
    start(item, name, true, flag);
    add_to_both(item, flag ? "true" : "false");
}

void fact_bytes(facts *item, const char *name, bool present, creak_bytes bytes) {
    if (!start(item, name, present, CREAK_UNKNOWN))
        return;
    text_add_escaped(&item->texts, bytes);
    text_add_json(&item->json, bytes);
}

void fact_string(facts *item, const char *name, const char *string) {
    fact_bytes(item, name, string != NULL, bytes_of_text(string ? string : ""));
}

const char *enum_name(const char *name, int32_t value, char room[24]) {
    if (name)
        return name;
    snprintf(room, 24, "unknown (%" PRId32 ")", value);
    return room;
}

static creak_bytes scratch_bytes(const facts *item) {
    return (creak_bytes){(const uint8_t *)item->scratch.data, item->scratch.size};
}

void fact_stored(facts *item, const char *name, bool present, const leaf *column, creak_bytes stored) {
    if (!start(item, name, present, CREAK_UNKNOWN))
        return;
    empty(&item->scratch);
    text_add_stored(&item->scratch, column, stored, false);
    text_add_escaped(&item->texts, scratch_bytes(item));
    text_add_stored(&item->json, column, stored, true);
}

void fact_list_start(facts *item, const char *name) {
    start(item, name, true, CREAK_UNKNOWN);
    text_add(&item->json, "[");
    item->words = 0;
}

void fact_list_add(facts *item, const char *word, const char *suffix) {
    if (item->words++)
        add_to_both(item, ",");
    empty(&item->scratch);
    text_add(&item->scratch, word);
    text_add(&item->scratch, suffix);
    text_add_escaped(&item->texts, scratch_bytes(item));
    text_add_json(&item->json, scratch_bytes(item));
}

void fact_list_end(facts *item) {
    text_add(&item->json, "]");
}

void fact_lines(facts *item, const char *name, const name_list *lines) {
    fact_list_start(item, name);
    for (size_t i = 0; i < lines->count; i++) {
        text_add(&item->json, i ? ", " : "");
        text_add_json(&item->json, bytes_of_text(lines->items[i]));
        text_add_escaped(&item->texts, bytes_of_text(lines->items[i]));
        text_put(&item->texts, '\n');
    }
    fact_list_end(item);
}
