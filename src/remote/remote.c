#include "bucket.h"
#include "environment.h"

#include <pthread.h>

/* An s3:// URL that is about to be added. Its location is empty until it is among the first few. */
typedef struct coming_url {
    ring link;
    location location;
    char text[];
} coming_url;

struct creak_remote {
    network *network;
    ahead_group *group;
    pthread_mutex_t lock; /* of the rest */
    settings settings;
    ring coming;
    coming_url *first_unstarted;
    int started;
};

static void drop_first_coming(creak_remote *remote) {
    coming_url *first = RING_FIRST(coming_url, &remote->coming);
    if (first == remote->first_unstarted)
        remote->first_unstarted = RING_NEXT(coming_url, &remote->coming, first);
    else
        remote->started--;
    ring_remove_first(&remote->coming);
    location_clear(&first->location);
    free(first);
}

static void drop_all_coming(creak_remote *remote) {
    while (!ring_is_empty(&remote->coming))
        drop_first_coming(remote);
}

creak_error *creak_remote_new(creak_remote **out) {
    if (!out)
        return REMOTE_ERROR(BAD_ARGUMENT, NULL, "The result of creak_remote_new is NULL");
    creak_remote *remote = *out = malloc(sizeof *remote);
    if (remote) {
        *remote = (creak_remote){.network = network_new(),
                                 .group = ahead_group_new(),
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .settings = settings_default()};
        ring_start(&remote->coming);
    }
    if (remote && remote->network && remote->group)
        return NULL;
    creak_remote_free(remote);
    *out = NULL;
    return remote_no_memory(NULL);
}

void creak_remote_free(creak_remote *remote) {
    if (!remote)
        return;
    drop_all_coming(remote);
    network_release(remote->network);
    ahead_group_release(remote->group);
    settings_clear(&remote->settings);
    pthread_mutex_destroy(&remote->lock);
    free(remote);
}

static creak_error *null_remote(void) {
    return REMOTE_ERROR(BAD_ARGUMENT, NULL, "The creak_remote is NULL");
}

creak_error *creak_remote_set(creak_remote *remote, int32_t option, int64_t value) {
    if (!remote)
        return null_remote();
    pthread_mutex_lock(&remote->lock);
    drop_all_coming(remote);
    creak_error *error = settings_set(&remote->settings, option, value);
    pthread_mutex_unlock(&remote->lock);
    return error;
}

creak_error *creak_remote_set_text(creak_remote *remote, int32_t option, const char *value) {
    if (!remote)
        return null_remote();
    pthread_mutex_lock(&remote->lock);
    drop_all_coming(remote);
    creak_error *error = settings_set_text(&remote->settings, option, value);
    pthread_mutex_unlock(&remote->lock);
    return error;
}

void creak_remote_interrupt(creak_remote *remote, bool is_interrupted) {
    if (remote)
        network_interrupt(remote->network, is_interrupted);
}

/* One that fails here is left empty, and fails again when it is added. */
static void start_coming(creak_remote *remote) {
    for (coming_url *next; remote->started < MAX_PROBES && (next = remote->first_unstarted); remote->started++) {
        client *via = client_new(remote->network, &remote->settings);
        creak_error *error = via ? location_start(via, remote->group, next->text, &next->location) : NULL;
        if (error)
            location_clear(&next->location);
        creak_error_free(error);
        remote->first_unstarted = RING_NEXT(coming_url, &remote->coming, next);
    }
}

void creak_remote_will_add(creak_remote *remote, const char *url) {
    coming_url *added = remote && url && is_s3_url(url) ? calloc(1, sizeof *added + strlen(url) + 1) : NULL;
    if (!added)
        return;
    memcpy(added->text, url, strlen(url) + 1);
    pthread_mutex_lock(&remote->lock);
    ring_append(&remote->coming, &added->link);
    if (!remote->first_unstarted)
        remote->first_unstarted = added;
    start_coming(remote);
    pthread_mutex_unlock(&remote->lock);
}

/* URLs that were announced before this one are taken to have been passed over. */
static location take_coming(creak_remote *remote, const char *url) {
    coming_url *match = RING_FIRST(coming_url, &remote->coming);
    while (match && match != remote->first_unstarted && strcmp(match->text, url) != 0)
        match = RING_NEXT(coming_url, &remote->coming, match);
    if (!match || match == remote->first_unstarted)
        return (location){0};
    location taken = match->location;
    match->location = (location){0};
    for (bool was_last = false; !was_last; drop_first_coming(remote))
        was_last = RING_FIRST(coming_url, &remote->coming) == match;
    start_coming(remote);
    return taken;
}

static creak_error *add_web_url(client *via, ahead_group *group, creak_scan *scan, const char *url) {
    creak_error *error = web_url_parse(url, &via->home);
    if (error)
        return error;
    remote_source *source =
        settings_complete_for_tls(&via->settings) ? remote_source_new(via, group, strdup(via->home.target)) : NULL;
    if (!source)
        return remote_no_memory(via->home.name);
    add_lone_source(source, scan, via->home.name);
    return NULL;
}

creak_error *creak_remote_add(creak_remote *remote, creak_scan *scan, const char *url) {
    if (!remote)
        return null_remote();
    if (!scan || !url)
        return REMOTE_ERROR(BAD_ARGUMENT, NULL, "The scan or URL of creak_remote_add is NULL");
    pthread_mutex_lock(&remote->lock);
    bool is_s3 = is_s3_url(url);
    location found = is_s3 ? take_coming(remote, url) : (location){0};
    client *via = found.via ? NULL : client_new(remote->network, &remote->settings);
    pthread_mutex_unlock(&remote->lock);
    if (!via && !found.via)
        return remote_no_memory(NULL);
    if (!is_s3) {
        creak_error *error = add_web_url(via, remote->group, scan, url);
        client_release(via);
        return error;
    }
    creak_error *error = via ? location_start(via, remote->group, url, &found) : NULL;
    if (!error)
        error = location_add(&found, scan);
    location_clear(&found);
    return error;
}
