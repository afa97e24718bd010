/* The two XML documents of S3 that are read, through expat: an error, and a page of a listing. */
#ifndef CREAK_REMOTE_S3_XML_H
#define CREAK_REMOTE_S3_XML_H

#include "response.h"

/* Takes the code, and the region if the head gave none, from as much of the body as parses. Nothing else is kept: the
 * rest of an error repeats the request, with its credentials. */
void s3_read_error(const char *body, size_t size, response *head);

typedef struct listed_key {
    char *key;
    bool is_empty;
} listed_key;

typedef struct key_list {
    listed_key *items;
    size_t count, capacity;
} key_list;

void key_list_clear(key_list *list);

/* Appends the keys of a ListBucketResult, and sets `*token` to that of the next page, or NULL after the last. Errors
 * name no file. */
creak_error *s3_read_page(const char *body, size_t size, key_list *keys, char **token);
creak_error *unusable_listing(const char *problem);

#endif
