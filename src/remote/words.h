/* Splitting text into words as Python's shlex.split does: quotes and backslashes count, and nothing is expanded. */
#ifndef CREAK_REMOTE_WORDS_H
#define CREAK_REMOTE_WORDS_H

#include "common.h"

/* The words and a final NULL, in one block to be freed with free(). NULL without memory. Text that ends inside quotes
 * or after a backslash has no words. */
char **split_words(const char *text);

#endif
