#include "damage/recover/typed_search.h"

#include "damage/recover/column_walk.h"
#include "damage/recover/propose.h"
#include "damage/recover/storage.h"
#include "format/schema/typed.h"

#include <stdlib.h>

typedef struct typed_search {
    const probe_target *target;
    schema typed;
    probe pages;
    traits *ways; /* for each leaf */
    column_walk walk;
    walk_outcome best;
    stretch best_over;
} typed_search;

static creak_error *find_ways(typed_search *with) {
    const char *file = with->target->in->name;
    if (!(with->ways = malloc((size_t)with->typed.leaf_count * sizeof *with->ways)))
        return error_no_memory(file);
    for (int32_t i = 0; i < with->typed.leaf_count; i++) {
        storage_find_ways(&with->pages, &with->typed.leaves[i], &with->ways[i]);
        if (!with->ways[i].nestings || !with->ways[i].storages)
            return ERROR_AT(node_place(with->typed.leaves[i].node, file), LIMIT_EXCEEDED,
                            "A typed schema may be stored with up to %d different nestings, and as many types, and "
                            "this column needs more",
                            SET_SIZE);
    }
    return NULL;
}

static walk_outcome walk_with(typed_search *with, stretch over, int64_t rows) {
    with->walk.over = over;
    with->walk.allowance -= with->typed.leaf_count;
    memcpy(with->walk.columns.items, with->ways, with->walk.columns.count * sizeof *with->ways);
    return column_walk_run(&with->walk, rows);
}

static int64_t unlike_pairs(const walk_outcome *outcome) {
    return outcome->across.unlike + outcome->within.unlike;
}

static bool is_better(const walk_outcome *tried, const walk_outcome *best) {
    int order = COMPARE(tried->reaches_end, best->reaches_end);
    if (tried->reaches_end) {
        order = order ? order : COMPARE(tried->whole_groups > 0, best->whole_groups > 0);
        return (order ? order : COMPARE(unlike_pairs(best), unlike_pairs(tried))) > 0;
    }
    order = order ? order : COMPARE(tried->stuck_page, best->stuck_page);
    return (order ? order : COMPARE(tried->stuck_column, best->stuck_column)) >= 0;
}

/* Keeps the best walk from the start of `over`, whatever rows its first row group has. */
static void walk_from(typed_search *with, stretch over, bool needs_whole_group) {
    with->walk.over = over;
    int64_t rows = 0;
    for (uint32_t end = over.first; column_walk_next_end(&with->walk, over.first, &end, &rows);) {
        walk_outcome tried = walk_with(with, over, rows);
        bool is_whole = tried.reaches_end && tried.whole_groups;
        if ((is_whole || !needs_whole_group) && is_better(&tried, &with->best)) {
            with->best = tried;
            with->best_over = over;
        }
        if (is_whole && !unlike_pairs(&tried))
            return;
    }
}

static bool has_damage(const page_list *taken) {
    bool is_damaged = taken->stretches.count > 1 || (taken->stretches.count && !taken->stretches.items->starts_file);
    for (size_t i = 0; i < taken->pages.count; i++)
        is_damaged |= taken->pages.items[i].is_damaged;
    return is_damaged;
}

/* After damage, a row group may begin at any page. */
static void find_walk(typed_search *with) {
    const page_list *taken = &with->pages.taken;
    if (taken->stretches.count && taken->stretches.items->starts_file)
        walk_from(with, *taken->stretches.items, false);
    for (size_t i = 0; !with->best.whole_groups && i < taken->stretches.count && (i || has_damage(taken)); i++)
        for (stretch rest = taken->stretches.items[i]; rest.first < rest.end && !with->best.whole_groups; rest.first++)
            if (!with->pages.pages[rest.first].continues_chunk)
                walk_from(with, rest, true);
}

static creak_error *add_what_fits(creak_error *error, const probe *pages, const traits *found) {
    text type = {0}, values = {0};
    propose_type(&type, pages, found);
    propose_values(&values, pages, found);
    if (type.failed || values.failed) {
        creak_error *lack = error_no_memory(creak_error_file(error));
        creak_error_free(error);
        error = lack;
    } else {
        error = error_with_more(error, "; %s would fit there%s%s", type.data,
                                values.size ? ", with values such as " : "", values.size ? values.data : "");
    }
    free(type.data);
    free(values.data);
    return error;
}

static creak_error *refuse(const typed_search *with) {
    const walk_outcome *best = &with->best;
    const node *column = with->typed.leaves[best->stuck_column].node;
    place where = node_place(column, with->target->in->name);
    if (best->stuck_page == with->best_over.end)
        return ERROR_AT(where, SCHEMA_DOES_NOT_FIT,
                        "The file's data ends before column '%s'; leave out what the file does not hold, such as the "
                        "keys of its partition",
                        column->path);
    const traits *found = &with->pages.pages[best->stuck_page].traits, *ways = &with->ways[best->stuck_column];
    where = place_at(where, with->pages.taken.pages.items[best->stuck_page].start);
    bool has_type = found->nestings & ways->nestings && found->storages & ways->storages;
    creak_error *error =
        ERROR_AT(where, SCHEMA_DOES_NOT_FIT, "The pages at offset %" PRId64 " %s column '%s'", where.offset,
                 has_type ? "are not the next rows of" : "do not have the type of", column->path);
    if (best->whole_groups)
        error = error_with_more(error, " in the second row group, so the schema has too few columns or too many");
    return found->storages ? add_what_fits(error, &with->pages, found) : error;
}

/* A schema that holds for two row groups, or that meets damage, is left to the trial. */
static creak_error *choose_storage(typed_search *with, schema_candidate *out) {
    find_walk(with);
    bool has_gone_wrong = !with->best.reaches_end && with->best.first_rows && with->walk.allowance > 0;
    if (has_gone_wrong && with->best.whole_groups < 2 && !has_damage(&with->pages.taken))
        return refuse(with);
    with->walk.allowance = INT64_MAX;
    walk_with(with, with->best_over, with->best.first_rows);
    return storage_choose(with->target, &with->pages, &with->typed, with->walk.columns.items, out);
}

creak_error *candidate_of_typed(const probe_target *target, creak_bytes typed, schema_candidate *out) {
    typed_search with = {target};
    out->standing = STANDING_NAMED;
    out->reason = CREAK_REASON_SCHEMA_TYPED;
    text_add(&out->description, "the columns that were typed");
    probe_init(&with.pages);
    creak_error *error =
        out->description.failed ? error_no_memory(target->in->name) : typed_schema_parse(typed, &with.typed);
    if (!error && !(error = find_ways(&with)) && !(error = probe_run(&with.pages, target))) {
        column_walk_start(&with.walk, &with.pages);
        error = column_walk_reset(&with.walk, (size_t)with.typed.leaf_count) ? choose_storage(&with, out)
                                                                             : error_no_memory(target->in->name);
    }
    column_walk_clear(&with.walk);
    free(with.ways);
    probe_clear(&with.pages);
    schema_clear(&with.typed);
    return error;
}
