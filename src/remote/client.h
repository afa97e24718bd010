/* What the objects of one added URL share: its settings, its credentials and the network. Immutable and counted. */
#ifndef CREAK_REMOTE_CLIENT_H
#define CREAK_REMOTE_CLIENT_H

#include "url.h"

typedef struct network network;

typedef struct client {
    atomic_long references;
    network *network;
    settings settings;
    char *bucket; /* NULL unless the URL is s3:// */
    web_url home; /* the object, or the bucket; credentials go to its origin and to no other */
} client;

/* With a copy of the settings, and no home yet. NULL without memory. */
client *client_new(network *shared, const settings *all);
client *client_retain(client *shared);
/* Accepts NULL. */
void client_release(client *shared);

static inline bool client_signs(const client *via) {
    return via->bucket && !via->settings.anonymous && (via->settings.keys.id || via->settings.credential_process);
}

#endif
