/* One batch of a creak_batches, as Arrow. */
#include "export/arrow/export.h"
#include "export/rows/batches.h"

static bool export_both(const position *at, struct ArrowSchema *schema_out, struct ArrowArray *array_out) {
    const creak_field *root = reader_schema(at->read);
    if (schema_out && !export_reader_schema(at->read, NULL, schema_out))
        return false;
    if (!array_out || export_array(root, &at->current.columns, NULL, array_out))
        return true;
    if (schema_out)
        schema_out->release(schema_out);
    return false;
}

bool creak_batches_export(creak_batches *batches, struct ArrowSchema *schema_out, struct ArrowArray *array_out) {
    if (schema_out)
        *schema_out = (struct ArrowSchema){0};
    if (array_out)
        *array_out = (struct ArrowArray){0};
    if (array_out ? !batches_is_ready(batches, __func__) : !batches_is_usable(batches))
        return false;
    if (export_both(batches->at, schema_out, array_out))
        return true;
    batches->at->store.error = error_no_memory(batches->at->store.file);
    return false;
}
