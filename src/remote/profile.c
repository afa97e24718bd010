#include "profile.h"

#include "words.h"

/* Replaces the first $NAME or ${NAME} from `*position` on whose variable is set. Consumes `path`. */
static char *expand_next_variable(char *path, size_t *position) {
    char *dollar = path + *position + strcspn(path + *position, "$");
    bool has_braces = *dollar && dollar[1] == '{';
    char *start = dollar + (*dollar != 0) + has_braces, *end = start + strspn(start, ALPHANUMERICS "_"), after = *end;
    *end = 0;
    const char *value = *start && (!has_braces || after == '}') ? system_variable(start) : NULL;
    *end = after;
    *position = value ? (size_t)(dollar - path) + strlen(value) : (size_t)(end - path);
    if (!value)
        return path;
    char *expanded = formatted("%.*s%s%s", (int)(dollar - path), path, value, end + has_braces);
    free(path);
    return expanded;
}

static creak_error *read_file(const char *variable, const char *usual_path, const char *url, ini_file *out) {
    const char *chosen = system_variable(variable), *given = chosen ? chosen : usual_path;
    bool in_home = starts_with(given, "~/");
    char *path = formatted("%s%s", in_home ? "${HOME}" : "", given + in_home);
    for (size_t position = 0; path && path[position];)
        path = expand_next_variable(path, &position);
    creak_error *error = path ? ini_read(path, url, out) : remote_no_memory(url);
    free(path);
    return error;
}

/* The last section of the form [KIND NAME], in which the name may be quoted; for a profile, [default] counts too. False
 * without memory. */
static bool find_section(const ini_file *config, const char *kind, const char *name, const char **out) {
    *out = NULL;
    bool is_default = strcmp(kind, "profile") == 0 && strcmp(name, "default") == 0;
    for (size_t i = 0; i < config->count; i++) {
        const char *section = config->items[i].section;
        if (is_default && strcmp(section, "default") == 0)
            *out = section;
        if (config->items[i].key || !starts_with(section, kind))
            continue;
        char **words = split_words(section);
        if (!words)
            return false;
        if (words[0] && words[1] && !words[2] && strcmp(words[1], name) == 0)
            *out = section;
        free(words);
    }
    return true;
}

static creak_error *missing(const profile *chosen, const char *url) {
    bool lacks_prefix = ini_has_section(&chosen->config, chosen->name);
    return REMOTE_ERROR(BAD_URL, url, "Neither the credentials file nor the config file has a profile '%s'%s",
                        chosen->name, lacks_prefix ? "; in the config file, its section must start '[profile '" : "");
}

creak_error *profile_read(const char *name, const char *url, profile *out) {
    name = name ? name : "default";
    *out = (profile){.name = name};
    creak_error *error = read_file("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials", url, &out->credentials);
    if (!error)
        error = read_file("AWS_CONFIG_FILE", "~/.aws/config", url, &out->config);
    if (error)
        return error;
    if (!find_section(&out->config, "profile", name, &out->config_section))
        return remote_no_memory(url);
    out->credentials_section = ini_has_section(&out->credentials, name) ? name : NULL;
    bool exists = out->credentials_section || out->config_section;
    return exists || strcmp(name, "default") == 0 ? NULL : missing(out, url);
}

void profile_clear(profile *chosen) {
    ini_clear(&chosen->credentials);
    ini_clear(&chosen->config);
}

const char *profile_value(const profile *chosen, const char *key) {
    const char *value = ini_value(&chosen->credentials, chosen->credentials_section, key);
    return value ? value : ini_value(&chosen->config, chosen->config_section, key);
}

creak_error *profile_s3_service(const profile *chosen, const char *url, const char **out) {
    const char *name = profile_value(chosen, "services"), *section = NULL;
    if (name && !find_section(&chosen->config, "services", name, &section))
        return remote_no_memory(url);
    *out = ini_value(&chosen->config, section, "s3");
    if (name && !section)
        return REMOTE_ERROR(BAD_URL, url,
                            "The profile '%s' names the section [services %.*s], which the config file lacks",
                            chosen->name, (int)strcspn(name, "\n"), name);
    return NULL;
}
