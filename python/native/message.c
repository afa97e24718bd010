/* An error's message for a Python user, with its options spelled as keywords. */
#include "native.h"

static char *append_keyword(char *end, const char *option) {
    for (; *option; option++)
        *end++ = (char)(*option == '-' ? '_' : *option);
    return stpcpy(end, "= ");
}

char *python_message(const creak_error *error) {
    const char *option, *effect;
    size_t size = strlen(creak_error_statement(error)) + 1;
    for (int32_t i = 0; creak_error_hint(error, i, &option, &effect); i++)
        size += strlen("; = ") + strlen(option) + strlen(effect);
    char *message = malloc(size);
    char *end = message ? stpcpy(message, creak_error_statement(error)) : NULL;
    for (int32_t i = 0; end && creak_error_hint(error, i, &option, &effect); i++)
        end = stpcpy(append_keyword(stpcpy(end, "; "), option), effect);
    return message;
}
