#include "file/calendar.h"

#include "format/thrift/thrift.h"

enum {
    FIRST_GREGORIAN_DAY = -141427, /* 1582-10-15 */
    FIRST_DAY_OF_1900 = -25567,    /* before it, Spark's two calendars also differ on the offsets of time zones */
};

static bool is_text(creak_bytes bytes, const char *expected) {
    return bytes_equal(bytes, bytes_of_text(expected));
}

/* Spark changed calendars in 3.0, and for INT96 in 3.1. Later versions add a key when told to keep the old one. */
calendar_marks calendar_marks_read(thrift_list key_values) {
    calendar_marks marks = {0};
    key_value entry;
    thrift_fault unused;
    while (key_values.count > 0 && thrift_next_struct(&key_values, &layout_key_value, &entry, &unused)) {
        if (is_text(entry.key, "org.apache.spark.version") && entry.value.size >= 3 && entry.value.data[1] == '.') {
            marks.has_julian_dates |= memcmp(entry.value.data, "3.0", 3) < 0;
            marks.has_julian_int96 |= memcmp(entry.value.data, "3.1", 3) < 0;
        }
        marks.has_julian_dates |= is_text(entry.key, "org.apache.spark.legacyDateTime");
        marks.has_julian_int96 |= is_text(entry.key, "org.apache.spark.legacyINT96");
        marks.is_from_utc |= is_text(entry.key, "org.apache.spark.timeZone") &&
                             (is_text(entry.value, "UTC") || is_text(entry.value, "Etc/UTC"));
    }
    return marks;
}

int32_t calendar_first_safe_day(calendar_marks marks, const leaf *column) {
    const creak_field *field = column->field;
    if (field->type == CREAK_TYPE_DATE && marks.has_julian_dates)
        return FIRST_GREGORIAN_DAY;
    /* Spark's timestamps without a zone came after the change. */
    bool is_julian =
        column->physical == PHYSICAL_INT96 ? marks.has_julian_int96 : marks.has_julian_dates && field->is_utc;
    if (field->type == CREAK_TYPE_TIMESTAMP && is_julian)
        return marks.is_from_utc ? FIRST_GREGORIAN_DAY : FIRST_DAY_OF_1900;
    return INT32_MIN;
}
