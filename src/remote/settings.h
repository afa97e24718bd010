/* The options of <creak/remote.h>, and where their defaults come from. */
#ifndef CREAK_REMOTE_SETTINGS_H
#define CREAK_REMOTE_SETTINGS_H

#include "common.h"

/* Strings are owned, and NULL where they are absent. */
typedef struct access_keys {
    char *id, *secret, *token;
} access_keys;

void access_keys_clear(access_keys *keys);
/* What is not fit for a header, such as "session token", or NULL. */
const char *access_keys_unfit_part(const access_keys *keys);

/* Strings are owned, and NULL where they are not set; none is empty. */
typedef struct settings {
    int64_t max_retries, retry_delay_ms, connect_timeout_ms, stall_timeout_ms, read_ahead_bytes, anonymous;
    int64_t max_requests, max_spool_bytes;
    int64_t path_style; /* CREAK_UNKNOWN until it is set */
    char *region, *endpoint, *profile, *ca_file;
    access_keys keys;

    /* These have no option, and come only from variables and the shared files. */
    char *ca_folder, *credential_process;
    bool prefers_virtual_host, uses_fips, uses_dual_stack;
} settings;

settings settings_default(void);
/* Copies the options. False without memory. `out` is to be cleared either way. */
bool settings_copy(const settings *from, settings *out);
void settings_clear(settings *all);

creak_error *settings_set(settings *all, int32_t option, int64_t value);
creak_error *settings_set_text(settings *all, int32_t option, const char *value);

/* Sets `*slot` to a copy of `value`, unless it is set or `value` is NULL or empty. False without memory. */
bool fill_unset(char **slot, const char *value);

#endif
