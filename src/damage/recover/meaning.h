/* What stored values can mean. Eight bytes fit an INT64, a DOUBLE and a timestamp of any unit alike, but the values of
 * one are absurd as another. Values are as bounds.h has them, and of the leaf's width. */
#ifndef CREAK_DAMAGE_RECOVER_MEANING_H
#define CREAK_DAMAGE_RECOVER_MEANING_H

#include "format/schema/schema.h"

/* Whether the value can hardly be of the leaf's type. One such value proves nothing, and zero is never one. */
bool value_is_far_fetched(const leaf *column, creak_bytes stored);

/* Whether it is plainly a float where the physical type is an integer, or an integer where that is a float. */
bool value_is_of_other_number(int32_t physical, creak_bytes stored);

/* Whether an integer is a recent date or time, in some unit that the physical type can have. */
bool value_is_like_a_time(int32_t physical, creak_bytes stored);

/* The stored number of an integer, float or time, without unit or scale. False for other types, and unless finite. */
bool value_as_number(const leaf *column, creak_bytes stored, double *out);

/* For a message: the value as the leaf's type has it, or the start of a long one. */
enum { SAMPLE_TEXT_SIZE = 128 };
void format_sample(char out[SAMPLE_TEXT_SIZE], const leaf *column, creak_bytes stored);
void text_add_sample(text *out, const leaf *column, creak_bytes stored);

#endif
