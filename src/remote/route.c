#include "route.h"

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

/* The one process with that command, until the next call. NULL without memory. */
static credential_process *session_process(session *known, const char *command) {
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

/* The region to which the bucket was followed, or NULL. */
static const char *session_region(const session *known, const char *bucket_url) {
    const moved_bucket *found = find_bucket(known, bucket_url);
    return found ? found->region : NULL;
}

/* False without memory. */
static bool session_set_region(session *known, const char *bucket_url, const char *region) {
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

enum {
    MAX_REDIRECTS = 8,
    MAX_REGION_CHANGES = 2,
    MAX_UNUSABLE_SHORTCUTS = 2, /* after these, the host is taken to sign each address for one range */
    MAX_STALE_SHORTCUTS = 3,
    MAX_FRESH_REFUSALS = 3,
    STALLS_FOR_A_PROCESS = 10, /* it may be waiting for a person to log in */
};

void resource_clear(resource *unused) {
    web_url_clear(&unused->shortcut.url);
}

/* False without memory, and then `out` is empty. */
static bool copy_url(const web_url *from, web_url *out) {
    *out = (web_url){.target = strdup(from->target), .origin = strdup(from->origin)};
    if (!out->target || !out->origin)
        web_url_clear(out);
    return out->target;
}

static bool uses_shortcuts(const route *way, const shortcut *known) {
    return known->number && known->unusable < MAX_UNUSABLE_SHORTCUTS && way->stale_shortcuts < MAX_STALE_SHORTCUTS;
}

/* False if another request is finding the address. Without memory, the request takes the long way. */
static bool take_shortcut(route *way, shortcut *known) {
    if (way->hop.target || !uses_shortcuts(way, known))
        return true;
    if (!known->url.target) {
        known->finder = known->finder ? known->finder : way;
        return known->finder == way;
    }
    if (copy_url(&known->url, &way->hop)) {
        way->left_origin = !known->is_trusted;
        way->shortcut_number = known->number;
    }
    return true;
}

void route_arrive(route *way, resource *target) {
    shortcut *known = &target->shortcut;
    if (way->redirects && !known->url.target && copy_url(&way->hop, &known->url)) {
        known->is_trusted = !way->left_origin;
        known->has_worked = false;
        known->number++;
    } else if (way->shortcut_number) {
        known->has_worked |= way->shortcut_number == known->number;
        known->unusable = 0;
    } else if (!way->redirects && known->finder == way) {
        known->unusable = MAX_UNUSABLE_SHORTCUTS; /* the host has stopped redirecting */
    }
    if (known->finder == way)
        known->finder = NULL;
}

/* Returns whether to ask the first host again at once, as when a signed address has expired. */
static bool drop_shortcut(route *way, shortcut *known, outcome failure) {
    bool was_refused = failure != OUTCOME_TRANSIENT;
    if (way->shortcut_number == known->number && known->url.target) {
        known->unusable += was_refused && !known->has_worked;
        web_url_clear(&known->url);
    }
    way->stale_shortcuts += was_refused;
    return was_refused;
}

/* A signed address can expire between the redirect and its first use, too. */
static bool may_have_just_expired(route *way, const response *head) {
    return way->redirects && !way->shortcut_number && head->status == HTTP_FORBIDDEN && strchr(way->hop.target, '?') &&
           way->fresh_refusals++ < MAX_FRESH_REFUSALS;
}

/* S3 refuses a request that is signed both in its query and in a header. */
static bool is_presigned(const char *url) {
    return strcasestr(url + strcspn(url, "?"), "Signature=");
}

/* Without an error, `*out` is NULL while the process is running. */
static creak_error *keys_of_process(route *way, const settings *all, session *known, const access_keys **out) {
    credential_process *process = session_process(known, all->credential_process);
    int64_t time_limit_ms = all->stall_timeout_ms * STALLS_FOR_A_PROCESS;
    keys_state state = process ? process_poll(process, time_limit_ms, &way->awaited_run) : KEYS_NO_MEMORY;
    *out = state == KEYS_READY ? &process->keys : NULL;
    if (state == KEYS_NO_MEMORY)
        return remote_no_memory(NULL);
    if (state == KEYS_FAILED)
        return REMOTE_ERROR(REMOTE_FAILED, NULL, "The credential_process of the profile '%s' %s",
                            all->profile ? all->profile : "default", process->problem);
    way->signing_run = process->runs;
    return NULL;
}

/* The resource's URL, in the region to which its bucket was followed. NULL without memory. */
static char *first_url(const resource *target, const char *region) {
    const client *via = target->via;
    if (!via->bucket)
        return strdup(target->url);
    char *bucket = s3_bucket_url(via->bucket, &via->settings, region);
    char *url = bucket ? formatted("%s%s", bucket, target->url + strlen(via->home.target)) : NULL;
    free(bucket);
    return url;
}

creak_error *route_send(route *way, resource *target, session *known, exchange_plan *plan, exchange **out) {
    *out = NULL;
    const client *via = target->via;
    if (!take_shortcut(way, &target->shortcut))
        return NULL;
    if (client_signs(via) && !way->left_origin && !(way->hop.target && is_presigned(way->hop.target))) {
        plan->keys = &via->settings.keys;
        creak_error *error = plan->keys->id ? NULL : keys_of_process(way, &via->settings, known, &plan->keys);
        if (!plan->keys)
            return error;
    }
    const char *moved = via->bucket ? session_region(known, via->home.target) : NULL;
    snprintf(way->region, sizeof way->region, "%s", moved ? moved : via->bucket ? via->settings.region : "");
    char *first = way->hop.target ? NULL : first_url(target, way->region);
    plan->via = via;
    plan->url = first ? first : way->hop.target;
    plan->region = way->region;
    plan->sends_password = !way->left_origin;
    plan->uses_ca_folder = way->uses_ca_folder = way->tried_both_ca ? way->uses_ca_folder : known->prefers_ca_folder;
    plan->tls_sessions = known->tls_sessions;
    *out = plan->url ? exchange_new(plan) : NULL;
    free(first);
    return *out ? NULL : remote_no_memory(NULL);
}

static bool is_secure(const web_url *url) {
    return starts_with(url->origin, "https:");
}

/* Redirects are followed here, as libcurl would send a session token's header on to any host. Once they have left the
 * client's origin, credentials stay behind for good: a stranger must not choose what is signed. */
static outcome follow_redirect(route *way, const web_url *home, exchange_result *result) {
    web_url next;
    creak_error *error = web_url_parse(result->location, &next);
    int32_t reason = creak_error_reason(error);
    creak_error_free(error);
    outcome decision = reason == CREAK_REASON_OUT_OF_MEMORY ? OUTCOME_NO_MEMORY : OUTCOME_PERMANENT;
    if (reason)
        add_problem(result, " to something other than an http:// or https:// URL");
    else if (is_secure(way->hop.target ? &way->hop : home) && !is_secure(&next))
        add_problem(result, " from https:// to http://, which is not followed");
    else if (way->redirects++ == MAX_REDIRECTS)
        add_problem(result, " after %d redirects, which is the most", MAX_REDIRECTS);
    else
        decision = OUTCOME_REDIRECTED;
    way->left_origin |= reason || !curl_strequal(next.origin, home->origin);
    web_url_clear(&way->hop);
    way->hop = next;
    return decision;
}

static bool follow_region(route *way, const client *via, session *known, exchange_result *result) {
    const response *head = &result->head;
    bool is_misdirected = head->status >= 300 && head->status <= HTTP_BAD_REQUEST;
    if (!via->bucket || way->left_origin || !is_misdirected || !is_region_name(head->region) ||
        strcmp(head->region, way->region) == 0 || way->region_changes++ >= MAX_REGION_CHANGES)
        return false;
    if (session_set_region(known, via->home.target, head->region))
        return true;
    result->outcome = OUTCOME_NO_MEMORY;
    return false;
}

static bool renew_keys(route *way, const client *via, session *known, const response *head) {
    static const char *const codes[] = {"ExpiredToken", "TokenRefreshRequired", "InvalidToken", "InvalidAccessKeyId"};
    bool has_expired = false;
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        has_expired |= strcmp(head->code, codes[i]) == 0;
    if (!has_expired || !way->signing_run || way->renewed_keys)
        return false;
    process_expire(session_process(known, via->settings.credential_process), way->signing_run);
    return way->renewed_keys = true;
}

static bool try_other_certificates(route *way, const settings *all) {
    if (!all->ca_file || !all->ca_folder || way->tried_both_ca)
        return false;
    way->uses_ca_folder = !way->uses_ca_folder;
    return way->tried_both_ca = true;
}

bool route_continues(route *way, resource *target, session *known, exchange_result *result) {
    const client *via = target->via;
    const response *head = &result->head;
    if (head->status && way->tried_both_ca)
        known->prefers_ca_folder = way->uses_ca_folder;
    if (result->outcome == OUTCOME_UNTRUSTED && try_other_certificates(way, &via->settings))
        return true;
    bool has_body = head->status == HTTP_OK || head->status == HTTP_PARTIAL_CONTENT;
    if (has_body || result->outcome == OUTCOME_NO_MEMORY || head->status == HTTP_RANGE_NOT_SATISFIABLE)
        return false;
    bool starts_again = follow_region(way, via, known, result) || renew_keys(way, via, known, head);
    if (!starts_again && result->outcome == OUTCOME_REDIRECTED)
        return (result->outcome = follow_redirect(way, &via->home, result)) == OUTCOME_REDIRECTED;
    starts_again = starts_again || may_have_just_expired(way, head) ||
                   (way->shortcut_number && drop_shortcut(way, &target->shortcut, result->outcome));
    if (starts_again)
        route_reset(way, target);
    return starts_again;
}

void route_reset(route *way, resource *target) {
    web_url_clear(&way->hop);
    way->left_origin = false;
    way->redirects = 0;
    way->shortcut_number = 0;
    if (target->shortcut.finder == way)
        target->shortcut.finder = NULL;
}
