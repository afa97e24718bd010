#include "repair/footer.h"

#include "format/schema/find.h"
#include "repair/key_values.h"
#include "repair/write/chunk_statistics.h"

#include <stdlib.h>

static creak_error *choose_column(repair_job *job, field_finder *finder, const char *name) {
    const creak_field *chosen;
    creak_error *error = field_finder_find(finder, name, job->report->file, &chosen);
    if (error)
        return error;
    if (chosen->parent != finder->root)
        return ERROR_AT(place_of_file(job->report->file), BAD_ARGUMENT,
                        "A repair keeps or leaves out whole columns, and '%s' is a part of one", name);
    for (int32_t i = 0; i < chosen->leaf_count; i++)
        job->kept_as[chosen->first_leaf + i] = 0;
    return NULL;
}

creak_error *choose_columns(repair_job *job) {
    const name_list *names = &job->scan->columns;
    int32_t leaves = job_schema(job)->leaf_count;
    if (!(job->kept_as = calloc((size_t)leaves + 1, sizeof *job->kept_as)))
        return job_no_memory(job);
    for (int32_t i = 0; i < leaves && names->count; i++)
        job->kept_as[i] = CREAK_UNKNOWN;
    creak_error *error = NULL;
    field_finder finder = {.root = job_schema(job)->root};
    for (size_t i = 0; i < names->count && !error; i++)
        error = choose_column(job, &finder, names->items[i]);
    field_finder_clear(&finder);
    for (int32_t i = 0, kept = 0; i < leaves; i++)
        if (job->kept_as[i] != CREAK_UNKNOWN)
            job->kept_as[i] = kept++;
    return error;
}

bool is_kept(const repair_job *job, const creak_field *column) {
    return column->leaf_count ? job->kept_as[column->first_leaf] != CREAK_UNKNOWN : !job->scan->columns.count;
}

static int32_t count_kept(const repair_job *job) {
    const creak_field *root = job_schema(job)->root;
    int32_t count = 0;
    for (int32_t i = 0; i < root->child_count; i++)
        count += is_kept(job, &root->children[i]);
    return count;
}

/* The schema has been built from these elements, so each parses. */
static schema_element next_element(thrift_list *elements) {
    schema_element element;
    thrift_fault cannot_happen;
    thrift_next_struct(elements, &layout_schema_element, &element, &cannot_happen);
    return element;
}

/* Elements are parsed and written, not copied, since some writers store a repetition as a bool, or leave it out. */
static void list_schema(const repair_job *job, list_writer *out) {
    const creak_field *root = job_schema(job)->root;
    thrift_list elements = job->file->metadata->stored.schema;
    creak_bytes original = elements.bytes;
    schema_element element = next_element(&elements);
    element.num_children = count_kept(job);
    list_add_struct(out, &layout_schema_element, &element, original);
    for (const creak_field *column = root->children; column < root->children + root->child_count; column++) {
        for (int32_t i = 0; i <= column->node->descendants; i++) {
            original = elements.bytes;
            element = next_element(&elements);
            MARK(&element, ELEMENT_REPETITION_TYPE);
            if (is_kept(job, column))
                list_add_struct(out, &layout_schema_element, &element, original);
        }
    }
}

static void list_column_orders(const repair_job *job, list_writer *out) {
    const schema *columns = job_schema(job);
    for (int32_t i = 0; i < columns->leaf_count; i++)
        if (job->kept_as[i] != CREAK_UNKNOWN)
            list_add_struct(out, &layout_union, &(thrift_union){.kind = written_order(&columns->leaves[i])},
                            NO_ORIGINAL);
}

static bool holds(creak_bytes bytes, const char *part) {
    return bytes.size && memmem(bytes.data, bytes.size, part, strlen(part));
}

/* Copied pages still have their writer's quirks, so readers must go on seeing that writer and its version. parquet-java
 * understands only "NAME version NUMBER (build TEXT)", so the mark goes into the text. */
void add_repaired_by(text *out, creak_bytes created_by) {
    static const char mark[] = "repaired by creak ";
    if (holds(created_by, mark)) {
        text_add_bytes(out, created_by.data, created_by.size);
        return;
    }
    if (!created_by.size)
        created_by = bytes_of_text("unknown version 0.0.0");
    bool has_build = holds(created_by, "(build") && created_by.data[created_by.size - 1] == ')';
    text_add_bytes(out, created_by.data, created_by.size - has_build);
    text_format(out, "%s%s%s)",
                has_build                        ? ", "
                : holds(created_by, " version ") ? " (build "
                                                 : " (",
                mark, CREAK_VERSION);
}

void write_footer(repair_job *job) {
    const creak_metadata *metadata = job->file->metadata;
    list_writer elements = {0}, pairs = {0}, orders = {0};
    text created_by = {0};
    list_schema(job, &elements);
    list_key_values(job, count_kept(job) == job_schema(job)->root->child_count, &pairs);
    list_column_orders(job, &orders);
    add_repaired_by(&created_by, metadata->stored.created_by);
    file_meta_data described = {
        .version = metadata->stored.version,
        .schema = list_written(&elements, &created_by),
        .key_value_metadata = list_written(&pairs, &created_by),
        .column_orders = list_written(&orders, &created_by),
        .created_by = text_bytes(&created_by),
    };
    MARK(&described, FOOTER_CREATED_BY);
    MARK(&described, FOOTER_COLUMN_ORDERS);
    if (pairs.count)
        MARK(&described, FOOTER_KEY_VALUE_METADATA);
    file_writer_check_memory(&job->writer, !created_by.failed);
    file_writer_finish(&job->writer, described, metadata->footer);
    list_writer_clear(&elements);
    list_writer_clear(&pairs);
    list_writer_clear(&orders);
    free(created_by.data);
}
