#include "s3_xml.h"

#include "url.h"

#include <expat.h>
#include <stdio.h>

enum { MAX_PATH = 128, MAX_TEXT = 16 << 10, MAX_DEPTH = 16 };

/* Is shown each element as it ends, with a path such as "/Error/Code". Returns false to stop. */
typedef bool element_handler(void *self, const char *path, const char *text);

typedef struct document {
    XML_Parser parser;
    element_handler *handle;
    void *self;
    char path[MAX_PATH], text[MAX_TEXT];
    size_t path_sizes[MAX_DEPTH], depth, text_size;
    bool is_stopped; /* expat may call a handler after it was told to stop */
} document;

static void stop(document *reading) {
    reading->is_stopped = true;
    XML_StopParser(reading->parser, XML_FALSE);
}

static void on_start(void *self, const char *name, const char **attributes) {
    (void)attributes;
    document *reading = self;
    if (reading->is_stopped || reading->depth == MAX_DEPTH) {
        stop(reading);
        return;
    }
    size_t size = reading->path_sizes[reading->depth++] = strlen(reading->path);
    const char *colon = strchr(name, ':');
    snprintf(reading->path + size, MAX_PATH - size, "/%s", colon ? colon + 1 : name);
    reading->text_size = 0;
}

static void on_text(void *self, const char *text, int size) {
    document *reading = self;
    if (reading->text_size + (size_t)size >= MAX_TEXT) {
        stop(reading);
        return;
    }
    memcpy(reading->text + reading->text_size, text, (size_t)size);
    reading->text_size += (size_t)size;
}

static void on_end(void *self, const char *name) {
    (void)name;
    document *reading = self;
    reading->text[reading->text_size] = 0;
    if (reading->is_stopped || !reading->handle(reading->self, reading->path, reading->text)) {
        stop(reading);
        return;
    }
    reading->path[reading->path_sizes[--reading->depth]] = 0;
    reading->text_size = 0;
}

/* No store sends a document type, and its entities could expand without end. */
static void on_document_type(void *self, const char *name, const char *system, const char *public, int has_subset) {
    (void)name, (void)system, (void)public, (void)has_subset;
    stop(self);
}

static enum XML_Error parse(const char *body, size_t size, element_handler *handle, void *self) {
    document reading = {.parser = XML_ParserCreate(NULL), .handle = handle, .self = self};
    if (!reading.parser)
        return XML_ERROR_NO_MEMORY;
    /* A slow store sends blanks first, to keep the connection open. */
    for (; size && strchr(" \t\r\n", *body); size--)
        body++;
    XML_SetUserData(reading.parser, &reading);
    XML_SetElementHandler(reading.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reading.parser, on_text);
    XML_SetStartDoctypeDeclHandler(reading.parser, on_document_type);
    XML_Parse(reading.parser, body, (int)size, XML_TRUE);
    enum XML_Error result = XML_GetErrorCode(reading.parser);
    XML_ParserFree(reading.parser);
    return result;
}

static bool take_error_part(void *self, const char *path, const char *text) {
    response *head = self;
    const char *name = strrchr(path, '/');
    char *slot = strcmp(name, "/Code") == 0 ? head->code : strcmp(name, "/Region") == 0 ? head->region : NULL;
    if (slot && !*slot && strlen(text) < sizeof head->code && consists_of(text, ALPHANUMERICS "._-"))
        memcpy(slot, text, strlen(text) + 1);
    return true;
}

void s3_read_error(const char *body, size_t size, response *head) {
    _Static_assert(sizeof head->code == sizeof head->region, "one bound serves both");
    parse(body, size, take_error_part, head);
}

void key_list_clear(key_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].key);
    free(list->items);
    *list = (key_list){0};
}

typedef struct listing_page {
    key_list *keys;
    listed_key entry; /* the one that is being read */
    char *token;
    bool is_result, says_if_last, is_last, has_escapes, lacks_key, lacks_memory;
} listing_page;

static bool keep_text(listing_page *reading, char **slot, const char *text) {
    reading->lacks_memory = !fill_unset(slot, text);
    return !reading->lacks_memory;
}

static bool add_entry(listing_page *reading) {
    reading->lacks_key = !reading->entry.key;
    reading->lacks_memory = !RESERVE_ONE(reading->keys);
    if (reading->lacks_key || reading->lacks_memory)
        return false;
    reading->keys->items[reading->keys->count++] = reading->entry;
    reading->entry = (listed_key){0};
    return true;
}

static bool take_page_part(void *self, const char *path, const char *text) {
    listing_page *reading = self;
    if (!starts_with(path, "/ListBucketResult"))
        return false;
    path += strlen("/ListBucketResult");
    if (strcmp(path, "/Contents/Key") == 0)
        return keep_text(reading, &reading->entry.key, text);
    if (strcmp(path, "/Contents") == 0)
        return add_entry(reading);
    if (strcmp(path, "/NextContinuationToken") == 0)
        return keep_text(reading, &reading->token, text);
    if (strcmp(path, "/IsTruncated") == 0) {
        reading->says_if_last = true;
        reading->is_last = strcasecmp(text, "false") == 0;
    }
    reading->entry.is_empty |= strcmp(path, "/Contents/Size") == 0 && strcmp(text, "0") == 0;
    reading->has_escapes |= strcmp(path, "/EncodingType") == 0 && strcmp(text, "url") == 0;
    reading->is_result = !*path;
    return true;
}

/* Keys are asked for as in a form, with '+' for a blank, since XML cannot hold all of their characters. */
static bool unescape_keys(const key_list *keys, size_t first) {
    for (size_t i = first; i < keys->count; i++) {
        char *key = keys->items[i].key;
        for (char *plus = key; (plus = strchr(plus, '+'));)
            *plus = ' ';
        size_t size = url_unescape(key);
        if (size != strlen(key))
            return false;
    }
    return true;
}

creak_error *unusable_listing(const char *problem) {
    return REMOTE_ERROR(REMOTE_FAILED, NULL, "The listing cannot be used: %s", problem);
}

/* A listing that stops early would lose files without a word, so a page must say that it is the last. */
static const char *problem_of(const listing_page *read, enum XML_Error result, size_t first_key) {
    if (read->lacks_key)
        return "an entry has no key";
    if (result != XML_ERROR_NONE || !read->is_result)
        return "the answer is not a whole ListBucketResult";
    if (!read->says_if_last)
        return "a page does not say whether it is the last";
    if (!read->is_last && !read->token)
        return "a page is not the last, and has no token for the next";
    return read->has_escapes && !unescape_keys(read->keys, first_key) ? "a key holds a NUL" : NULL;
}

creak_error *s3_read_page(const char *body, size_t size, key_list *keys, char **token) {
    listing_page reading = {.keys = keys};
    size_t first_key = keys->count;
    enum XML_Error result = parse(body, size, take_page_part, &reading);
    const char *problem = problem_of(&reading, result, first_key);
    free(reading.entry.key);
    *token = problem || reading.is_last ? NULL : reading.token;
    if (!*token)
        free(reading.token);
    if (reading.lacks_memory || result == XML_ERROR_NO_MEMORY)
        return remote_no_memory(NULL);
    return problem ? unusable_listing(problem) : NULL;
}
