#ifndef CREAK_ERRORS_REASONS_H
#define CREAK_ERRORS_REASONS_H

#include <creak/error.h>

/* The code that a reason belongs to; 0 for an unknown reason. */
int32_t reason_code(int32_t reason);

/* Whether it says only that the metadata claims something false of pages that can be read. */
bool reason_is_false_claim(int32_t reason);

#endif
