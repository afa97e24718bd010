#include "support/render.h"

#include "base/bits.h"
#include "base/cursor.h"

#include <inttypes.h>
#include <stdlib.h>

static bool starts_with(const char *format, const char *start) {
    return strncmp(format, start, strlen(start)) == 0;
}

static void render_bytes(FILE *out, const uint8_t *bytes, int64_t start, int64_t end) {
    fputc('"', out);
    for (int64_t i = start; i < end; start = ++i) {
        while (i < end && bytes[i] >= ' ' && bytes[i] < 127 && bytes[i] != '"' && bytes[i] != '\\')
            i++;
        fwrite(bytes + start, 1, i - start, out);
        if (i < end)
            fprintf(out, "\\%02x", bytes[i]);
    }
    fputc('"', out);
}

/* Little-endian, of up to 32 bytes. */
static void render_integer(FILE *out, const uint8_t *bytes, int width, bool is_signed) {
    bool negative = is_signed && bytes[width - 1] >> 7;
    uint8_t magnitude[32];
    for (int i = 0, carry = negative; i < width; i++, carry >>= 8) {
        carry += negative ? (uint8_t)~bytes[i] : bytes[i];
        magnitude[i] = (uint8_t)carry;
    }
    char digits[80] = "", *first = digits + sizeof digits - 1;
    for (bool more = true; more;) {
        int rest = 0;
        more = false;
        for (int i = width; i-- > 0; rest %= 10) {
            rest = rest << 8 | magnitude[i];
            magnitude[i] = (uint8_t)(rest / 10);
            more |= magnitude[i] != 0;
        }
        *--first = (char)('0' + rest);
    }
    fprintf(out, "%s%s", negative ? "-" : "", first);
}

static int integer_width(const char *format) {
    if (format[0] == 'd')
        return strstr(format, ",256") ? 32 : 16;
    if (format[0] == 't')
        return starts_with(format, "tdD") || starts_with(format, "ttm") ? 4 : 8;
    return strchr("cC", format[0]) ? 1 : strchr("sS", format[0]) ? 2 : strchr("iI", format[0]) ? 4 : 8;
}

static void render_view(FILE *out, const struct ArrowArray *array, int64_t index) {
    const uint8_t *view = (const uint8_t *)array->buffers[1] + 16 * index;
    int64_t size = load_u32(view), offset = load_u32(view + 12);
    if (size <= 12)
        render_bytes(out, view + 4, 0, size);
    else
        render_bytes(out, array->buffers[2 + load_u32(view + 8)], offset, offset + size);
}

static void render_primitive(FILE *out, const char *format, const struct ArrowArray *array, int64_t index) {
    const void *values = array->buffers[1];
    const int32_t *offsets = values;
    int64_t width = format[0] == 'w' ? strtol(format + 2, NULL, 10) : 2;
    switch (format[0]) {
    case 'b': fputs(bit_get(values, (size_t)index) ? "true" : "false", out); break;
    case 'f': fprintf(out, "%.17g", (double)((const float *)values)[index]); break;
    case 'g': fprintf(out, "%.17g", ((const double *)values)[index]); break;
    case 'e':
    case 'w': render_bytes(out, values, index * width, (index + 1) * width); break;
    case 'u':
    case 'z': render_bytes(out, array->buffers[2], offsets[index], offsets[index + 1]); break;
    case 'v': render_view(out, array, index); break;
    default:
        render_integer(out, (const uint8_t *)values + index * integer_width(format), integer_width(format),
                       !strchr("CSIL", format[0]));
    }
}

static void render_value(FILE *out, const struct ArrowSchema *schema, const struct ArrowArray *array, int64_t index,
                         route only);

static route step_down(route only) {
    return only.count ? (route){only.steps + 1, only.count - 1} : only;
}

static void render_struct(FILE *out, const struct ArrowSchema *schema, const struct ArrowArray *array, int64_t index,
                          route only) {
    if (only.count) {
        render_value(out, schema->children[*only.steps], array->children[*only.steps], index, step_down(only));
        return;
    }
    fputc('{', out);
    for (int64_t i = 0; i < schema->n_children; i++) {
        fputs(i ? "," : "", out);
        render_value(out, schema->children[i], array->children[i], index, only);
    }
    fputc('}', out);
}

static void render_list(FILE *out, const struct ArrowSchema *schema, const struct ArrowArray *array, int64_t index,
                        route only) {
    const int32_t *offsets = array->buffers[1];
    fputc('[', out);
    for (int32_t i = offsets[index]; i < offsets[index + 1]; i++) {
        fputs(i > offsets[index] ? "," : "", out);
        render_value(out, schema->children[0], array->children[0], i, step_down(only));
    }
    fputc(']', out);
}

static void render_value(FILE *out, const struct ArrowSchema *schema, const struct ArrowArray *array, int64_t index,
                         route only) {
    index += array->offset;
    if (schema->format[0] == 'n' || (array->null_count && !bit_get(array->buffers[0], (size_t)index)))
        fputs("null", out);
    else if (schema->dictionary)
        render_value(out, schema->dictionary, array->dictionary, ((const int32_t *)array->buffers[1])[index], only);
    else if (starts_with(schema->format, "+s"))
        render_struct(out, schema, array, index, only);
    else if (schema->format[0] == '+')
        render_list(out, schema, array, index, only);
    else
        render_primitive(out, schema->format, array, index);
}

void render_rows(FILE *out, const struct ArrowSchema *schema, const struct ArrowArray *batch, route only) {
    for (int64_t row = 0; row < batch->length; row++) {
        fputs(only.count ? "{" : "", out);
        render_value(out, schema, batch, row, only);
        fputs(only.count ? "}\n" : "\n", out);
    }
}
