#include "damage/recover/infer.h"

#include "base/utf8.h"
#include "damage/recover/column_walk.h"
#include "damage/recover/propose.h"
#include "damage/recover/storage.h"
#include "format/schema/typed.h"
#include "format/thrift/thrift.h"

#include <stdlib.h>

/* A way to read the pages: as row groups of some columns, the first of which has `outcome.first_rows`. */
typedef struct reading {
    size_t columns;
    size_t equal_chunks; /* at the start of the file, with one that the end of the pages cuts */
    bool ends_in_chunk;  /* there is such a one */
    walk_outcome outcome;
} reading;

typedef struct inference {
    const probe_target *target;
    probe pages;
    column_walk walk;
    LIST(int64_t) sizes; /* the rows that the first chunk may have, in order */
    LIST(traits) chunks; /* the equal ones, for the size that is being tried */
    reading best;        /* the one with the most rows and then the fewest columns; none without columns */
    reading rival;       /* one that `best` has too little evidence against */
    bool failed;         /* for lack of memory */
} inference;

static reading list_equal_chunks(inference *with, int64_t rows) {
    chunk_end ending = CHUNK_WHOLE;
    with->chunks.count = 0;
    for (uint32_t at = with->walk.over.first; at < with->walk.over.end && ending == CHUNK_WHOLE;) {
        traits sum = ANY_TRAITS;
        ending = column_walk_chunk(&with->walk, &at, rows, &sum, &(walk_outcome){0});
        with->failed |= ending != CHUNK_MISFIT && !LIST_PUSH(&with->chunks, sum);
    }
    return (reading){.equal_chunks = with->chunks.count, .ends_in_chunk = ending == CHUNK_CUT};
}

/* Spares most periods the walk, by their first pairs. Chunks past the last whole period may be parts of larger ones. */
static bool could_be_period(inference *with, size_t period) {
    enum { PAIRS_FOR_A_VERDICT = 256 };
    const traits *chunks = with->chunks.items;
    size_t count = with->chunks.count, end = MIN(count, MAX(count / period * period, period + 1));
    likeness_tally tally = {0};
    for (size_t i = period; i < end && with->walk.allowance-- > 0; i++) {
        likeness pair = traits_compare(&chunks[i - period], &chunks[i]);
        tally_add(&tally, pair);
        if (pair == IMPOSSIBLE ||
            (tally.pairs >= PAIRS_FOR_A_VERDICT && i >= 2 * period && is_mostly_unlike(&tally) && !tally.continuing))
            return false;
    }
    return true;
}

/* Whether a name comes again, or some column counts on through the file. */
static bool continues(const walk_outcome *outcome) {
    return outcome->across.named ||
           outcome->across.continuing >= MAX(outcome->whole_groups - 1, 1 + outcome->across.restarting);
}

static bool holds(inference *with, reading *tried, int64_t rows) {
    if (!column_walk_reset(&with->walk, tried->columns)) {
        with->failed = true;
        return false;
    }
    tried->outcome = column_walk_run(&with->walk, rows);
    const walk_outcome *outcome = &tried->outcome;
    return outcome->reaches_end && !is_mostly_unlike(&outcome->within) &&
           (!is_mostly_unlike(&outcome->across) || continues(outcome));
}

/* Whether the last page is shorter than a full one, so that the file did not just stop between two. Pages that are
 * closed by their bytes vary a little. */
static bool ends_short(const inference *with) {
    const stretch *over = &with->walk.over;
    const probed_page *first = &with->pages.pages[over->first], *last = &with->pages.pages[over->end - 1];
    int64_t full = first->traits.rows, margin = last > first && last[-1].traits.rows == full ? 0 : full / 8;
    return over->ending != ENDS_BEFORE_PAGE && last->traits.rows < full - margin;
}

/* The defaults of DuckDB, Polars, Arrow and fastparquet. Other sizes are often multiples of DuckDB's vectors, which a
 * whole table seldom is. */
static bool is_usual_size(const inference *with, const walk_outcome *outcome) {
    int64_t rows = outcome->first_rows;
    return rows == 122880 || rows == 1 << 18 || rows == 1 << 20 || rows == 50000000 ||
           rows == with->target->limits->row_group_rows || (rows % 2048 == 0 && outcome->whole_groups > 1);
}

/* Two shorter row groups of one size are more likely one with twice the columns. */
static bool proves_period(const walk_outcome *outcome) {
    enum { ECHOES_NEEDED = 3 };
    return continues(outcome) || (outcome->echoes >= ECHOES_NEEDED && !outcome->is_resized_twice &&
                                  8 * outcome->across.unlike <= outcome->across.pairs);
}

/* Enough against periods whose row groups each hold whole ones of this reading. */
static bool suggests_period(const inference *with, const reading *found) {
    const walk_outcome *outcome = &found->outcome;
    if (found->columns == 1)
        return outcome->whole_groups == 2 && outcome->resized_groups && !outcome->across.unlike &&
               !outcome->across.restarting && ends_short(with);
    return !outcome->is_resized_twice &&
           (outcome->resized_groups || (is_usual_size(with, outcome) && !outcome->across.unlike));
}

/* Whether the pages of each chunk are of one column, and not each of its own. */
static bool proves_size(const inference *with, const reading *found) {
    enum { JOINTS_NEEDED = 6 };
    const walk_outcome *outcome = &found->outcome;
    const likeness_tally *joints = &outcome->within;
    if (joints->continuing == joints->pairs)
        return true;
    if (joints->unlike || joints->restarting || outcome->uneven_pages)
        return false;
    if (found->columns == 1 || found->equal_chunks - found->ends_in_chunk < 2)
        return found->columns == 1 && ends_short(with) && (joints->pairs == 1 || outcome->full_pages == joints->pairs);
    return joints->continuing || outcome->full_pages == joints->pairs ||
           (joints->pairs >= JOINTS_NEEDED && !with->pages.taken.has_bare_headers);
}

static bool next_period(inference *with, reading *tried, size_t most, int64_t rows) {
    while (++tried->columns <= most && with->walk.allowance > 0)
        if (could_be_period(with, tried->columns) && holds(with, tried, rows))
            return true;
    return false;
}

/* A longer period in which a column counts on shows that `best` only pairs columns which look much the same. */
static bool take_proven_period(inference *with) {
    enum { PERIODS_TRIED = 16 };
    reading tried = with->best;
    for (int i = 0;
         i < PERIODS_TRIED && next_period(with, &tried, tried.equal_chunks / 2, with->best.outcome.first_rows); i++)
        if (continues(&tried.outcome)) {
            with->best = tried;
            return true;
        }
    return false;
}

/* `best` is the first that holds with these rows. Its multiples hold too, the longest being all the equal chunks. */
static void weigh_longer_periods(inference *with) {
    reading *best = &with->best, tried = *best;
    if (best->equal_chunks == best->columns || proves_period(&best->outcome) || take_proven_period(with))
        return;
    if (!suggests_period(with, best)) {
        with->rival = *best;
        with->rival.columns = best->equal_chunks;
        return;
    }
    size_t most = MIN((size_t)best->outcome.whole_groups * best->columns - 1, best->equal_chunks);
    while (best->columns > 1 && !with->rival.columns && next_period(with, &tried, most, best->outcome.first_rows))
        if (tried.columns % best->columns)
            with->rival = tried;
}

static reading shortest_period(inference *with, int64_t rows) {
    reading tried = list_equal_chunks(with, rows);
    return next_period(with, &tried, tried.equal_chunks, rows) ? tried : (reading){0};
}

/* The caller's number of rows is the only one if it fits. */
static void list_sizes(inference *with) {
    int64_t rows = 0, given = with->target->limits->row_group_rows;
    uint32_t first = with->walk.over.first;
    with->sizes.count = 0;
    for (uint32_t end = first; (!given || rows != given) && column_walk_next_end(&with->walk, first, &end, &rows);) {
        with->sizes.count = rows == given ? 0 : with->sizes.count;
        with->failed |= !LIST_PUSH(&with->sizes, rows);
    }
}

static bool find_reading(inference *with) {
    with->best = with->rival = (reading){0};
    list_sizes(with);
    for (size_t i = with->sizes.count; i-- > 0 && !with->rival.columns && with->walk.allowance > 0;) {
        reading found = shortest_period(with, with->sizes.items[i]);
        /* One column has the same rows in row groups of any size. */
        if (!found.columns || (found.equal_chunks == 1 && with->best.columns == 1))
            continue;
        if (with->best.columns) {
            with->rival = found;
            break;
        }
        with->best = found;
        bool is_last = proves_size(with, &with->best);
        weigh_longer_periods(with);
        if (is_last)
            break;
    }
    return with->best.columns && !with->rival.columns && with->walk.allowance > 0;
}

static creak_error *refuse(inference *with) {
    place where = place_of_file(with->target->in->name);
    const reading *best = &with->best, *rival = &with->rival;
    size_t others = rival->columns == best->columns ? rival->equal_chunks : rival->columns;
    creak_error *error =
        rival->columns
            ? ERROR_AT(where, SCHEMA_NOT_INFERRED,
                       "The pages fit %zu column%s in row groups of %" PRId64
                       " rows, and also %zu in row groups of %" PRId64 ", and their values do not settle which",
                       best->columns, best->columns == 1 ? "" : "s", best->outcome.first_rows, others,
                       rival->outcome.first_rows)
            : ERROR_AT(where, SCHEMA_NOT_INFERRED, "No schema was found that fits the pages: %s",
                       with->pages.taken.misfits || with->pages.taken.stretches.count != 1
                           ? "before the second row group, some are damaged, missing or nested too deeply"
                           : "they form no row groups that can be told with certainty");
    return error_with_hint(error, "schema",
                           "takes the columns with their types, and an inspection shows what the pages hold");
}

/* The path without the inner names of lists and maps, if the file gives one that is text. */
static void add_name(text *out, thrift_list path, size_t number) {
    static const char *const inner[] = {"list", "element", "item", "key_value"};
    text name = {0};
    while (path.count > 0) {
        creak_bytes part = thrift_next_binary(&path);
        bool is_inner = false;
        for (size_t i = 0; name.size && i < COUNT_OF(inner); i++)
            is_inner |= bytes_equal(part, bytes_of_text(inner[i]));
        text_add(&name, name.size && !is_inner ? "." : "");
        text_add_bytes(&name, part.data, is_inner ? 0 : part.size);
    }
    if (name.size && utf8_valid_prefix(text_bytes(&name)) == name.size && strlen(name.data) == name.size)
        typed_schema_add_name(out, text_bytes(&name));
    else
        text_format(out, "column_%zu", number);
    out->failed |= name.failed;
    free(name.data);
}

static bool write_proposal(const inference *with, schema_proposal *out) {
    enum { COMMENT_COLUMN = 24 };
    for (size_t i = 0; i < with->walk.columns.count; i++) {
        const traits *column = &with->walk.columns.items[i];
        text line = {0};
        add_name(&line, probe_path(&with->pages, column), i);
        text_put(&line, ' ');
        propose_type(&line, &with->pages, column);
        text_add(&out->typed, i ? ", " : "");
        text_add_bytes(&out->typed, line.data, line.size);
        text_format(&line, "%*s -- %s", (int)(COMMENT_COLUMN - MIN(line.size, COMMENT_COLUMN)), "",
                    column->samples ? "" : "no values");
        propose_values(&line, &with->pages, column);
        if (!names_take(&out->lines, text_finish(&line)))
            return false;
    }
    out->group_rows = with->best.outcome.has_one_size ? with->best.outcome.first_rows : 0;
    return !out->typed.failed;
}

/* A file that ends within a chunk of its first row group may have had more columns. One stands for them, so that its
 * rows are delivered only to a caller who selects the others. */
static bool sum_up_columns(inference *with) {
    const reading *best = &with->best;
    const walk_outcome *outcome = &best->outcome;
    bool may_lack_columns =
        !outcome->across.pairs && (with->walk.over.ending == ENDS_BEFORE_PAGE || best->ends_in_chunk);
    with->walk.allowance = INT64_MAX;
    if (!column_walk_reset(&with->walk, best->columns + may_lack_columns))
        return false;
    column_walk_run(&with->walk, outcome->first_rows);
    for (traits *each = with->walk.columns.items; each < with->walk.columns.items + with->walk.columns.count; each++) {
        each->nestings = each->nestings & OPTIONAL_NESTING ? OPTIONAL_NESTING : each->nestings & -each->nestings;
        if (!each->values && each->storages & STORAGE(BYTE_ARRAY))
            each->storages = STORAGE(BYTE_ARRAY);
    }
    return true;
}

static creak_error *take_best(inference *with, schema_candidate *out, const schema_proposal *proposal) {
    schema typed;
    creak_error *error = typed_schema_parse(text_bytes(&proposal->typed), &typed);
    if (error)
        return error;
    out->standing = STANDING_GUESSED;
    out->is_renamed = true;
    out->reason = CREAK_REASON_SCHEMA_INFERRED;
    out->group_rows = proposal->group_rows;
    text_add(&out->description, "the pages alone");
    if (!with->best.outcome.across.pairs && with->walk.over.ending != ENDS_DATA)
        text_add(&out->description, ", which end in the first row group, and cannot show whether it had more columns");
    error = storage_choose(with->target, &with->pages, &typed, with->walk.columns.items, out);
    schema_clear(&typed);
    return error;
}

/* The pages up to the first damage decide. The habits of writers are asked only if that leaves a doubt. */
static bool settle(inference *with) {
    const page_list *taken = &with->pages.taken;
    if (!taken->stretches.count || !taken->stretches.items->starts_file)
        return false;
    with->walk.over = *taken->stretches.items;
    int64_t allowance = with->walk.allowance;
    if (!find_reading(with)) {
        with->walk.allowance = allowance;
        with->failed |= !probe_trust_habits(&with->pages);
        if (!find_reading(with))
            return false;
    }
    return (taken->stretches.count == 1 && !taken->misfits) || with->best.outcome.across.pairs;
}

creak_error *candidate_by_inference(const probe_target *target, schema_candidate *out, schema_proposal *proposal) {
    inference with = {target};
    schema_proposal unasked = {0};
    proposal = proposal ? proposal : &unasked;
    probe_init(&with.pages);
    creak_error *error = probe_run(&with.pages, target);
    if (!error) {
        column_walk_start(&with.walk, &with.pages);
        proposal->is_settled = settle(&with);
        if (with.failed || (with.best.columns && !(sum_up_columns(&with) && write_proposal(&with, proposal))))
            error = error_no_memory(target->in->name);
        else
            error = proposal->is_settled ? take_best(&with, out, proposal) : refuse(&with);
    }
    schema_proposal_clear(&unasked);
    column_walk_clear(&with.walk);
    free(with.sizes.items);
    free(with.chunks.items);
    probe_clear(&with.pages);
    return error;
}

creak_error *schema_propose(const input *in, const options *limits, schema_proposal *out) {
    subfile_list files = {0};
    schema_candidate unused = {0};
    creak_error *error = subfiles_find(in, limits, &files);
    if (!error && files.count && files.items->has_pages)
        error = candidate_by_inference(&(probe_target){in, files.items, limits}, &unused, out);
    if (error && creak_error_reason(error) != CREAK_REASON_SCHEMA_NOT_INFERRED)
        schema_proposal_clear(out);
    candidate_clear(&unused);
    subfiles_clear(&files);
    return error;
}

void schema_proposal_clear(schema_proposal *proposal) {
    names_clear(&proposal->lines);
    free(proposal->typed.data);
    *proposal = (schema_proposal){0};
}
