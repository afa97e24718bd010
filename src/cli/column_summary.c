#include "column_summary.h"

#include "grid.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const summed_facts[] = {"values", "nulls", "size", "uncompressed_size"};

typedef struct column_total {
    const creak_field *leaf;
    int64_t chunks;
    int64_t sums[COUNT_OF(summed_facts)]; /* CREAK_UNKNOWN unless every chunk gives one */
    char codec[24];
} column_total;

static column_total *totals_of(const column_summary *summary, size_t *count) {
    *count = summary->totals.size / sizeof(column_total);
    return (column_total *)summary->totals.data;
}

void column_summary_start(column_summary *summary, const creak_field *root) {
    if (creak_field_physical_type(root))
        output_bytes(&summary->totals, &(column_total){.leaf = root}, sizeof(column_total));
    for (int32_t i = 0; i < creak_field_child_count(root); i++)
        column_summary_start(summary, creak_field_child(root, i));
}

static void add_chunk(column_total *total, const creak_inspection *chunk) {
    for (size_t i = 0; i < COUNT_OF(summed_facts); i++) {
        int64_t more = creak_inspect_number(chunk, summed_facts[i]), *sum = &total->sums[i];
        if (more < 0 || *sum < 0 || __builtin_add_overflow(*sum, more, sum))
            *sum = CREAK_UNKNOWN;
    }
    const char *codec = creak_inspect_text(chunk, "codec");
    codec = codec ? codec : "";
    bool agrees = total->chunks++ == 0 || strcmp(codec, total->codec) == 0;
    snprintf(total->codec, sizeof total->codec, "%s", agrees ? codec : "several");
}

void column_summary_add(column_summary *summary, const creak_inspection *chunk) {
    size_t count;
    column_total *totals = totals_of(summary, &count);
    summary->has_chunks = true;
    for (size_t tried = 0; tried < count; tried++) {
        column_total *total = &totals[summary->next++ % count];
        if (total->leaf == creak_inspect_field(chunk)) {
            add_chunk(total, chunk);
            return;
        }
    }
}

static void add_line(grid *table, const column_total *total) {
    const char *logical = creak_field_logical_type(total->leaf);
    grid_cell(table, bytes_of(creak_field_path(total->leaf)), NULL);
    grid_cell(table, bytes_of(logical ? logical : creak_field_physical_type(total->leaf)), NULL);
    grid_cell(table, bytes_of(total->codec), NULL);
    for (size_t i = 0; i < COUNT_OF(summed_facts); i++) {
        char number[24] = "";
        if (total->sums[i] >= 0)
            snprintf(number, sizeof number, "%" PRId64, total->sums[i]);
        grid_cell(table, bytes_of(number), NULL);
    }
    grid_end_row(table);
}

void column_summary_finish(column_summary *summary, output *out) {
    grid_column columns[] = {
        {"column"}, {"type"}, {"codec"}, {"values", true}, {"nulls", true}, {"size", true}, {"uncompressed", true}};
    grid table = {.out = out, .columns = columns, .column_count = COUNT_OF(columns), .indent = "  "};
    size_t count;
    const column_total *totals = totals_of(summary, &count);
    output_fail(out, summary->totals.failure);
    if (count) {
        output_text(out, "\n");
        for (const column_total *total = totals; total < totals + count; total++)
            if (total->chunks || !summary->has_chunks)
                add_line(&table, total);
        grid_finish(&table);
    }
    output_clear(&summary->totals);
    *summary = (column_summary){0};
}
