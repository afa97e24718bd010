#include "session.h"

#include <stdio.h>

void session_clear(session *known) {
    for (size_t i = 0; i < known->processes.count; i++)
        process_clear(&known->processes.items[i]);
    for (size_t i = 0; i < known->buckets.count; i++)
        free(known->buckets.items[i].configured_url);
    free(known->processes.items);
    free(known->buckets.items);
    curl_share_cleanup(known->tls_sessions);
}

credential_process *session_process(session *known, const char *command) {
    for (size_t i = 0; i < known->processes.count; i++)
        if (strcmp(known->processes.items[i].command, command) == 0)
            return &known->processes.items[i];
    char *copy = RESERVE_ONE(&known->processes) ? strdup(command) : NULL;
    if (!copy)
        return NULL;
    known->processes.items[known->processes.count] = (credential_process){.command = copy};
    return &known->processes.items[known->processes.count++];
}

static moved_bucket *find_bucket(const session *known, const char *bucket_url) {
    for (size_t i = 0; i < known->buckets.count; i++)
        if (strcmp(known->buckets.items[i].configured_url, bucket_url) == 0)
            return &known->buckets.items[i];
    return NULL;
}

const char *session_region(const session *known, const char *bucket_url) {
    const moved_bucket *found = find_bucket(known, bucket_url);
    return found ? found->region : NULL;
}

bool session_set_region(session *known, const char *bucket_url, const char *region) {
    moved_bucket *bucket = find_bucket(known, bucket_url);
    if (!bucket) {
        char *copy = RESERVE_ONE(&known->buckets) ? strdup(bucket_url) : NULL;
        if (!copy)
            return false;
        bucket = &known->buckets.items[known->buckets.count++];
        bucket->configured_url = copy;
    }
    snprintf(bucket->region, sizeof bucket->region, "%s", region);
    return true;
}
