#include "client.h"

#include "network.h"

client *client_new(network *shared, const settings *all) {
    client *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return NULL;
    *fresh = (client){.references = 1, .network = network_retain(shared)};
    if (settings_copy(all, &fresh->settings))
        return fresh;
    client_release(fresh);
    return NULL;
}

client *client_retain(client *shared) {
    atomic_fetch_add(&shared->references, 1);
    return shared;
}

void client_release(client *shared) {
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    web_url_clear(&shared->home);
    free(shared->bucket);
    settings_clear(&shared->settings);
    network_release(shared->network);
    free(shared);
}
