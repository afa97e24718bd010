/* The getters that give a value, or the whole row, as text. */
#include "export/rows/cursor.h"
#include "export/rows/format.h"

static creak_bytes print(creak_rows *rows, int32_t column, bool as_json, const char *function) {
    if (column == CREAK_WHOLE_ROW ? !cursor_is_ready(rows, function) : !cursor_has_column(rows, column, function))
        return NO_TEXT;
    value_store *store = &rows->at->store;
    printer to = {store_begin_text(store), &store->tree, store_longest_text(store)};
    if (!to.out)
        return NO_TEXT;
    if (column == CREAK_WHOLE_ROW)
        format_members(&to, rows->group, rows->columns, rows->slot);
    else
        (as_json ? format_json : format_text)(&to, &rows->group->children[column], &rows->columns[column], rows->slot);
    return store_lend(store, to.out);
}

creak_bytes creak_rows_text(creak_rows *rows, int32_t column) {
    return print(rows, column, false, __func__);
}

creak_bytes creak_rows_json(creak_rows *rows, int32_t column) {
    return print(rows, column, true, __func__);
}
