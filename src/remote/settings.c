#include "settings.h"

typedef struct number_rule {
    int32_t option;
    const char *name;
    size_t offset;
    int64_t least, most;
} number_rule;

#define DAY_MS 86400000
#define RULE(option, member, least, most) \
    { option, #option, offsetof(settings, member), least, most }

static const number_rule number_rules[] = {
    RULE(CREAK_REMOTE_MAX_RETRIES, max_retries, 0, 100),
    RULE(CREAK_REMOTE_RETRY_DELAY_MS, retry_delay_ms, 0, DAY_MS),
    RULE(CREAK_REMOTE_CONNECT_TIMEOUT_MS, connect_timeout_ms, 1, DAY_MS),
    RULE(CREAK_REMOTE_STALL_TIMEOUT_MS, stall_timeout_ms, 1, DAY_MS),
    RULE(CREAK_REMOTE_READ_AHEAD_BYTES, read_ahead_bytes, 0, (int64_t)1 << 40),
    RULE(CREAK_REMOTE_ANONYMOUS, anonymous, 0, 1),
    RULE(CREAK_REMOTE_PATH_STYLE, path_style, 0, 1),
    RULE(CREAK_REMOTE_MAX_REQUESTS, max_requests, 1, 1024),
    RULE(CREAK_REMOTE_MAX_SPOOL_BYTES, max_spool_bytes, 0, INT64_MAX),
};

/* Text options are numbered without a gap. */
enum { FIRST_TEXT = CREAK_REMOTE_REGION, LAST_TEXT = CREAK_REMOTE_CA_FILE };

static char **text_of(settings *all, int32_t option) {
    char **texts[] = {&all->region,     &all->endpoint, &all->keys.id, &all->keys.secret,
                      &all->keys.token, &all->profile,  &all->ca_file};
    return texts[option - FIRST_TEXT];
}

void access_keys_clear(access_keys *keys) {
    free(keys->id);
    free(keys->secret);
    free(keys->token);
    *keys = (access_keys){0};
}

const char *access_keys_unfit_part(const access_keys *keys) {
    const char *const parts[][2] = {
        {keys->id, "access key id"}, {keys->secret, "secret access key"}, {keys->token, "session token"}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i][0] && !is_visible_ascii(parts[i][0]))
            return parts[i][1];
    return NULL;
}

settings settings_default(void) {
    return (settings){.max_retries = 3,
                      .retry_delay_ms = 200,
                      .connect_timeout_ms = 10000,
                      .stall_timeout_ms = 30000,
                      .read_ahead_bytes = 64 << 20,
                      .max_requests = 128,
                      .max_spool_bytes = (int64_t)16 << 30,
                      .path_style = CREAK_UNKNOWN};
}

bool fill_unset(char **slot, const char *value) {
    if (*slot || !value || !*value)
        return true;
    *slot = strdup(value);
    return *slot;
}

bool settings_copy(const settings *from, settings *out) {
    *out = *from;
    bool copied = true;
    for (int32_t option = FIRST_TEXT; option <= LAST_TEXT; option++) {
        char **slot = text_of(out, option);
        const char *value = *slot;
        *slot = NULL;
        copied = copied && fill_unset(slot, value);
    }
    return copied;
}

void settings_clear(settings *all) {
    for (int32_t option = FIRST_TEXT; option <= LAST_TEXT; option++)
        free(*text_of(all, option));
    free(all->ca_folder);
    free(all->credential_process);
    *all = settings_default();
}

creak_error *settings_set(settings *all, int32_t option, int64_t value) {
    for (size_t i = 0; i < COUNT_OF(number_rules); i++) {
        const number_rule *rule = &number_rules[i];
        if (rule->option != option)
            continue;
        if (value < rule->least || value > rule->most)
            return REMOTE_ERROR(BAD_ARGUMENT, NULL, "%s is %" PRId64 ", and must be from %" PRId64 " to %" PRId64,
                                rule->name, value, rule->least, rule->most);
        memcpy((char *)all + rule->offset, &value, sizeof value);
        return NULL;
    }
    return REMOTE_ERROR(BAD_ARGUMENT, NULL, "No remote option that takes a number is numbered %" PRId32, option);
}

creak_error *settings_set_text(settings *all, int32_t option, const char *value) {
    if (option < FIRST_TEXT || option > LAST_TEXT)
        return REMOTE_ERROR(BAD_ARGUMENT, NULL, "No remote option that takes text is numbered %" PRId32, option);
    char *copy = NULL;
    if (!fill_unset(&copy, value))
        return remote_no_memory(NULL);
    char **slot = text_of(all, option);
    free(*slot);
    *slot = copy;
    return NULL;
}
