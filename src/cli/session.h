/* What the commands share: the arguments, the two outputs, and scans that are built from the arguments. */
#ifndef CREAK_CLI_SESSION_H
#define CREAK_CLI_SESSION_H

#include "arguments.h"
#include "output.h"

#include <creak/keys.h>
#include <creak/output.h>
#include <creak/remote.h>

enum { EXIT_CANNOT_WRITE = 1 };

typedef struct session {
    arguments given;
    output out, messages; /* standard output and standard error */
    creak_context *context;
    creak_keys *keys;                                   /* NULL without --key-file and --aad-prefix */
    creak_output *report_file, *junit_file, *html_file; /* see report_file.h */
    bool is_output_refused;                             /* one would replace a file of the scan, so none is written */
    creak_remote *remote;                               /* NULL until the first URL */
    const char *last_filter; /* the latest that was parsed, which a syntax error points into */
    const char *first_file;  /* whose schema a format is given */
} session;

/* Each returns the exit status, and leaves flushing, and a failure to write `out`, to its caller. */
int run_cat(session *run);
int run_count(session *run);
int run_verify(session *run);
int run_inspect(session *run);
int run_repair(session *run);

static inline bool has_flag(const session *run, flag_id id) {
    return setting_of(&run->given, id) != NULL;
}

/* Makes the context, and tries every flag on a scan. */
creak_error *session_start(session *run);
/* A scan of `count` sources from `first`, with every flag applied; on failure, NULL. A URL or pipe that cannot be added
 * stands as a file that fails to open, so that its error has its turn, and salvage goes on past it. */
creak_error *session_scan(session *run, int first, int count, creak_scan **out);
/* A scan of all sources, for an audit: whatever is wrong with one source stands as such a file. */
creak_error *session_scan_each(session *run, creak_scan **out);

/* Adds to `messages` what to do about the error. */
void explain_error(session *run, const creak_error *error);
/* Prints and explains the error, frees it, and gives its code. NULL gives 0. */
int fail_with(session *run, creak_error *error);

#endif
