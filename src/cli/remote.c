#include "remote.h"

#include "../base/system.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY SHARED_LIBRARY("libcreak-remote", "1")

/* Set by `load`. The library stays loaded, and takes the core's functions from this program. */
static __typeof__(creak_remote_new) *call_new;
static __typeof__(creak_remote_free) *call_free;
static __typeof__(creak_remote_set) *call_set;
static __typeof__(creak_remote_set_text) *call_set_text;
static __typeof__(creak_remote_add) *call_add;
static __typeof__(creak_remote_will_add) *call_will_add;

bool is_url(const char *source) {
    return strncasecmp(source, "http://", 7) == 0 || strncasecmp(source, "https://", 8) == 0 ||
           strncasecmp(source, "s3://", 5) == 0;
}

/* Beside the program, as in a build; in the library folder of its prefix; or wherever the system keeps libraries. */
static void *open_library(void) {
    static const char *const folders[] = {"", "../lib/", "../lib64/"};
    char program[PATH_MAX] = "", path[2 * PATH_MAX];
    const char *slash = system_program_path(folders, program) ? strrchr(program, '/') : NULL;
    for (size_t i = 0; slash && i < sizeof folders / sizeof *folders; i++) {
        snprintf(path, sizeof path, "%.*s/%s" LIBRARY, (int)(slash - program), program, folders[i]);
        if (access(path, F_OK) == 0)
            return dlopen(path, RTLD_NOW);
    }
    return dlopen(LIBRARY, RTLD_NOW);
}

#define BIND(library, name) ((call_##name = (__typeof__(call_##name))dlsym(library, "creak_remote_" #name)) != NULL)

static creak_error *load(void) {
    void *library = open_library();
    if (library && BIND(library, new) && BIND(library, free) && BIND(library, set) && BIND(library, set_text) &&
        BIND(library, add) && BIND(library, will_add))
        return NULL;
    char text[512];
    snprintf(text, sizeof text,
             "URLs need libcreak-remote; install libcurl4-openssl-dev and build again (%s); it also needs libssl-dev, "
             "libexpat1-dev and libjansson-dev",
             dlerror());
    return creak_error_new(CREAK_REASON_FEATURE_NOT_BUILT, NULL, text);
}

static creak_error *make_remote(const arguments *given, creak_remote **out) {
    creak_error *error = load();
    if (!error)
        error = call_new(out);
    for (int i = 0; i < given->setting_count && !error; i++) {
        const setting *one = &given->settings[i];
        const flag *given_flag = &flags[one->id];
        if (given_flag->remote_option)
            error = given_flag->value >= VALUE_TEXT ? call_set_text(*out, given_flag->remote_option, one->text)
                                                    : call_set(*out, given_flag->remote_option, one->number);
    }
    for (int i = 0; i < given->source_count && !error; i++)
        call_will_add(*out, given->sources[i]);
    if (error) {
        remote_free(*out);
        *out = NULL;
    }
    return error;
}

creak_error *remote_add(creak_remote **remote, const arguments *given, creak_scan *scan, const char *url) {
    creak_error *error = *remote ? NULL : make_remote(given, remote);
    return error ? error : call_add(*remote, scan, url);
}

void remote_free(creak_remote *remote) {
    if (remote)
        call_free(remote);
}
