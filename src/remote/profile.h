/* One profile in the shared credentials and config files of AWS, found as botocore finds it. */
#ifndef CREAK_REMOTE_PROFILE_H
#define CREAK_REMOTE_PROFILE_H

#include "ini.h"

typedef struct profile {
    const char *name; /* borrowed */
    ini_file credentials, config;
    /* Its section in each, or NULL: [NAME] in the first, and [profile NAME] or [default] in the second. */
    const char *credentials_section, *config_section;
} profile;

/* `name` is NULL for the default profile, which alone need not exist. Errors name `url`. `out` is to be cleared either
 * way. */
creak_error *profile_read(const char *name, const char *url, profile *out);
void profile_clear(profile *chosen);

/* From the credentials file, or else from the config file. NULL if neither has it. */
const char *profile_value(const profile *chosen, const char *key);
/* The `s3` setting of the [services NAME] section that the profile names, or NULL. */
creak_error *profile_s3_service(const profile *chosen, const char *url, const char **out);

#endif
