/* Settings that the caller left unset, from variables and the shared files, in botocore's order. Nothing here uses the
 * network or runs a program. */
#ifndef CREAK_REMOTE_ENVIRONMENT_H
#define CREAK_REMOTE_ENVIRONMENT_H

#include "settings.h"

/* For an s3:// URL. Afterwards there is a region, and there are keys that are whole and fit for a header, or a
 * credential_process, or neither. */
creak_error *settings_complete_for_s3(settings *all, const char *name);
/* For any URL, last of all. False without memory. */
bool settings_complete_for_tls(settings *all);

#endif
