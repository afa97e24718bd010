/* Draws a file and one to three faults. No read, salvage or repair gives a wrong row, unless the bytes do not show the
 * fault; and verify, salvage and repair count the same rows.
 *
 *   CREAK_TEST_SEED     the first trial's seed; each later one has the next
 *   CREAK_TEST_TRIALS   how many to run, or
 *   CREAK_TEST_SECONDS  for how long
 *   CREAK_TEST_KEEP     a folder that gets the sound and the damaged file of each trial that fails */
#include "support/expect.h"

#include "support/drawn_file.h"
#include "support/reading.h"
#include "support/repairing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum { DEFAULT_TRIALS = 1000, MOST_FAILURES = 50, MOST_FAULTS = 3, SECTOR = 512, HEADER_START = 3 };

/* The first four leave the file's length as it is. */
typedef enum fault_kind { FLIP, ZEROS, NOISE, SWAP, DROP, REPEAT, INSERT, FAULT_KINDS } fault_kind;

/* Offsets are those of the sound file. A swap exchanges the two halves of the range. */
typedef struct drawn_fault {
    fault_kind kind;
    int64_t start, end;
} drawn_fault;

typedef struct damage_trial {
    uint64_t seed, state;
    drawn_file sound;
    drawn_fault faults[MOST_FAULTS]; /* in order, and apart */
    int count;
    int64_t cut; /* where the file ends, if it has lost its footer; or 0 */
    bool names_schema;
    text damaged;
    reading truth;
    int64_t unknowable; /* rows that may be wrong without a sign */
} damage_trial;

static int64_t size_of(const drawn_file *file) {
    return (int64_t)file->bytes.size;
}

static const drawn_page *draw_page(damage_trial *trial) {
    return &trial->sound.pages.items[draw(&trial->state, (int64_t)trial->sound.pages.count)];
}

static drawn_fault draw_fault(damage_trial *trial, int64_t end) {
    uint64_t *state = &trial->state;
    const drawn_page *page = draw_page(trial);
    fault_kind kind = (fault_kind)draw(state, FAULT_KINDS);
    int64_t start = draw(state, 4) == 0 ? page->start + draw(state, page->payload - page->start) : draw(state, end),
            size;
    switch (draw(state, 5)) {
    case 0: size = 1 + draw(state, 16); break;
    case 1: size = 1 + draw(state, 2000); break;
    case 2: size = (page->end - page->start) * (1 + draw(state, 3)); break;
    default: size = SECTOR << draw(state, 3), start -= start % SECTOR;
    }
    return (drawn_fault){kind, start, start + (kind == FLIP ? 1 : kind == SWAP ? 2 * size : size)};
}

static int compare_faults(const void *a, const void *b) {
    return COMPARE(((const drawn_fault *)a)->start, ((const drawn_fault *)b)->start);
}

static void draw_faults(damage_trial *trial) {
    const drawn_file *file = &trial->sound;
    if (draw(&trial->state, 4) == 0)
        trial->cut = draw(&trial->state, 2) ? file->footer_start : 4 + draw(&trial->state, size_of(file) - 4);
    trial->names_schema = trial->cut || draw(&trial->state, 2);
    int64_t end = trial->cut ? trial->cut : size_of(file),
            wanted = 1 + draw(&trial->state, MOST_FAULTS) - (trial->cut > 0);
    while (trial->count < wanted && end > SECTOR / 8) {
        drawn_fault next = draw_fault(trial, end);
        bool is_apart = next.end <= end;
        for (int i = 0; i < trial->count; i++)
            is_apart &= next.end <= trial->faults[i].start || next.start >= trial->faults[i].end;
        if (is_apart)
            trial->faults[trial->count++] = next;
        else if (trial->count && draw(&trial->state, 8) == 0)
            break;
    }
    qsort(trial->faults, (size_t)trial->count, sizeof(drawn_fault), compare_faults);
}

static void apply_faults(damage_trial *trial) {
    const char *bytes = trial->sound.bytes.data;
    text *out = &trial->damaged;
    int64_t done = 0;
    for (const drawn_fault *each = trial->faults; each < trial->faults + trial->count; each++) {
        size_t size = (size_t)(each->end - each->start);
        const char *part = bytes + each->start;
        text_add_bytes(out, bytes + done, (size_t)(each->start - done));
        done = each->kind == REPEAT || each->kind == INSERT ? each->start : each->end;
        if (each->kind == FLIP)
            text_put(out, (char)(*part ^ 1 << draw(&trial->state, 8)));
        for (size_t i = 0; i < size && (each->kind == ZEROS || each->kind == NOISE || each->kind == INSERT); i++)
            text_put(out, (char)(each->kind == ZEROS ? 0 : draw(&trial->state, 256)));
        if (each->kind == SWAP)
            text_add_bytes(out, part + size / 2, size / 2);
        if (each->kind == SWAP || each->kind == REPEAT)
            text_add_bytes(out, part, each->kind == SWAP ? size / 2 : size);
    }
    text_add_bytes(out, bytes + done, (size_t)((trial->cut ? trial->cut : size_of(&trial->sound)) - done));
}

static bool starts_item(const drawn_file *file, int64_t offset) {
    for (size_t i = 0; i < file->pages.count; i++)
        if (file->pages.items[i].start == offset || file->pages.items[i].end == offset)
            return true;
    return false;
}

/* Whether bytes that have moved by `distance` at an offset bring a header to where one is expected. */
static bool leaves_no_seam(const drawn_file *file, int64_t offset, int64_t distance) {
    for (const drawn_page *each = file->pages.items; each < file->pages.items + file->pages.count; each++)
        if (each->end >= offset)
            return starts_item(file, each->end + distance) || starts_item(file, each->start + distance);
    return false;
}

/* A page moves with the end of its header, since the start of one is like that of another. */
static bool swaps_pages(const drawn_file *file, drawn_fault swap) {
    int64_t half = (swap.end - swap.start) / 2;
    for (const drawn_page *each = file->pages.items; each < file->pages.items + file->pages.count; each++) {
        int64_t distance = each->payload <= swap.start + half ? half : -half;
        if (each->payload > swap.start && each->start < swap.end && starts_item(file, each->start + distance))
            return true;
    }
    return false;
}

/* Whether the damage visibly ends with the page: what follows starts much as it did, or is a copy of metadata, in
 * place of which a sound file may have any padding. */
static bool spares_next(const damage_trial *trial, drawn_fault fault, const drawn_page *page) {
    int64_t shift = 0;
    for (const drawn_fault *each = trial->faults; each->start < fault.start; each++)
        shift += (each->kind == DROP ? -1 : each->kind > DROP) * (each->end - each->start);
    bool is_there = page->next + shift + HEADER_START <= (int64_t)trial->damaged.size;
    int wrong_bits = 0;
    for (int64_t at = page->next; is_there && at < page->next + HEADER_START; at++)
        wrong_bits += __builtin_popcount((uint8_t)(trial->damaged.data[at + shift] ^ trial->sound.bytes.data[at]));
    return fault.end <= page->next + HEADER_START || (is_there && wrong_bits <= 2);
}

/* What the file cannot show, from how it was made and damaged, and not from what a read says:
 *
 * - A change inside a page without a CRC, which spares the next header. So is a splice in the very last page.
 * - Whole pages that moved and left no seam. Only the file's length shows that, and then not beside another fault.
 * - A changed count of values in a header, if another fault has taken the pages that it must add up with. */
static int64_t unknowable_rows(const damage_trial *trial, drawn_fault fault) {
    const drawn_file *file = &trial->sound;
    int64_t size = fault.end - fault.start, rows = 0;
    bool is_alone = trial->count == 1 && !trial->cut;
    if (fault.kind == SWAP
            ? swaps_pages(file, fault)
            : !is_alone && (fault.kind == DROP ? leaves_no_seam(file, fault.start, size)
                                               : fault.kind == REPEAT && leaves_no_seam(file, fault.end, -size)))
        return INT32_MAX;
    for (size_t i = 0; fault.kind == FLIP && !is_alone && i < file->pages.count; i++)
        if (fault.start == file->pages.items[i].count_offset)
            return INT32_MAX;
    for (const drawn_page *each = file->pages.items; !file->has_crcs && each < file->pages.items + file->pages.count;
         each++) {
        bool is_last = each->end == file->footer_start ||
                       (each->end == file->data_end && !file->has_indexes && !is_alone) ||
                       (trial->cut && each->end + size >= trial->cut);
        int64_t seam = fault.kind == REPEAT ? fault.end : fault.start;
        if (fault.kind <= SWAP
                ? fault.start >= each->start && fault.start < each->end && spares_next(trial, fault, each)
                : is_last && seam >= each->start && seam < each->end)
            rows += each->rows;
    }
    return rows;
}

/* Each true row may come once. They must come in order too, unless parts of the file have changed places. */
static bool has_wrong_rows(const damage_trial *trial, const reading *done, int64_t excused) {
    bool needs_order = !excused;
    for (int i = 0; i < trial->count; i++)
        needs_order &= trial->faults[i].kind != SWAP;
    char *truth = strdup(trial->truth.rows), *after = truth;
    int64_t wrong = 0;
    for (const char *row = done->rows, *next; row && *row; row = next) {
        next = strchr(row, '\n') + 1;
        char *found = needs_order ? after : truth;
        while (*found && strncmp(found, row, (size_t)(next - row)) != 0)
            found = strchr(found, '\n') + 1;
        wrong += !*found;
        if (*found) {
            *found = '-';
            after = found + (next - row);
        }
    }
    free(truth);
    return wrong > excused;
}

/* A plain read does not look at what follows a chunk, so for it damage from a last page on may end with that page. */
static int64_t unseen_rows(const damage_trial *trial) {
    const drawn_file *file = &trial->sound;
    int64_t rows = 0;
    for (const drawn_page *each = file->pages.items; !file->has_crcs && each < file->pages.items + file->pages.count;
         each++) {
        for (const drawn_fault *fault = trial->faults; each->ends_chunk && fault < trial->faults + trial->count;
             fault++)
            if (fault->kind <= SWAP && fault->start >= each->start && fault->start < each->end)
                rows += each->rows;
    }
    return rows;
}

static creak_scan *scan_of_bytes(const text *bytes) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_memory(scan, "drawn", bytes->data, bytes->size);
    return scan;
}

static creak_scan *scan_of_damaged(const damage_trial *trial) {
    creak_scan *scan = scan_of_bytes(&trial->damaged), *sound = scan_of_bytes(&trial->sound.bytes);
    creak_file *named = NULL;
    if (trial->names_schema) {
        expect_ok(creak_file_open(sound, 0, &named));
        creak_scan_set_schema_from(scan, named);
    }
    creak_file_free(named);
    creak_scan_free(sound);
    return scan;
}

static bool read_is_wrong(damage_trial *trial, bool is_of_some_rows) {
    creak_scan *scan = scan_of_bytes(&trial->damaged);
    if (is_of_some_rows) {
        creak_scan_set(scan, CREAK_SKIP, draw(&trial->state, trial->sound.rows));
        creak_scan_set(scan, CREAK_LIMIT, 1 + draw(&trial->state, trial->sound.rows / 2 + 1));
    }
    reading done = read_scan(scan);
    bool is_wrong = !done.error && (has_wrong_rows(trial, &done, trial->unknowable + unseen_rows(trial)) ||
                                    (!is_of_some_rows && creak_report_rows(done.report) != trial->sound.rows));
    reading_clear(&done);
    creak_scan_free(scan);
    return is_wrong;
}

static bool has_mended_a_bit(const creak_report *report) {
    for (int64_t i = 0; creak_report_mended(report, i); i++)
        if (creak_error_reason(creak_report_mended(report, i)) == CREAK_REASON_CRC_MISMATCH)
            return true;
    return false;
}

static const char *judge_repair(const damage_trial *trial, const creak_scan *scan, int64_t rows_saved) {
    repaired done = repair_scan(scan, 0);
    expect_ok(creak_error_copy(done.error));
    reading output = {0};
    creak_error *flaw = NULL;
    if (creak_report_output(done.report)) {
        creak_scan *written = scan_of_output(done.output);
        output = read_scan(written);
        flaw = flaw_in_output(written);
    }
    int64_t rows = creak_report_rows(output.report);
    const char *verdict = flaw                                                   ? "the repaired file does not verify"
                          : has_wrong_rows(trial, &output, trial->unknowable)    ? "repair gives a wrong row"
                          : rows != rows_saved && !has_mended_a_bit(done.report) ? "repair and salvage count other rows"
                          : rows != trial->sound.rows && !creak_report_error(done.report, 0)
                              ? "repair loses rows without an error"
                              : NULL;
    creak_error_free(flaw);
    reading_clear(&output);
    repaired_clear(&done);
    return verdict;
}

/* NULL if all is well. */
static const char *judge(damage_trial *trial, int64_t *rows_saved) {
    if (read_is_wrong(trial, false))
        return "a read gives a wrong row, or too few";
    if (read_is_wrong(trial, true))
        return "a read of some rows gives a wrong one";
    creak_scan *scan = scan_of_damaged(trial);
    reading audit = audit_scan(scan);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    reading saved = read_scan(scan);
    *rows_saved = creak_report_rows(saved.report);
    const char *verdict = has_wrong_rows(trial, &saved, trial->unknowable) ? "salvage gives a wrong row"
                          : creak_report_rows(audit.report) != *rows_saved ? "verify and salvage count other rows"
                                                                           : judge_repair(trial, scan, *rows_saved);
    reading_clear(&audit);
    reading_clear(&saved);
    creak_scan_free(scan);
    return verdict;
}

static void keep(const damage_trial *trial, const char *name, const text *bytes) {
    char path[1024];
    snprintf(path, sizeof path, "%s/%" PRIu64 "-%s.parquet", getenv("CREAK_TEST_KEEP"), trial->seed, name);
    FILE *out = fopen(path, "wb");
    assert_non_null(out);
    assert_int_equal(fwrite(bytes->data, 1, bytes->size, out), bytes->size);
    assert_int_equal(fclose(out), 0);
}

static void tell_failure(const damage_trial *trial, const char *verdict) {
    static const char *const names[FAULT_KINDS] = {"flip", "zeros", "noise", "swap", "drop", "repeat", "insert"};
    print_error("Seed %" PRIu64 ": %s.", trial->seed, verdict);
    for (const drawn_fault *each = trial->faults; each < trial->faults + trial->count; each++)
        print_error(" %s %" PRId64 "+%" PRId64, names[each->kind], each->start, each->end - each->start);
    if (trial->cut)
        print_error(" cut %" PRId64, trial->cut);
    print_error("; data to %" PRId64 ", footer from %" PRId64 "%s; %s\n", trial->sound.data_end,
                trial->sound.footer_start, trial->names_schema ? ", schema named" : "", trial->sound.description);
    if (getenv("CREAK_TEST_KEEP")) {
        keep(trial, "sound", &trial->sound.bytes);
        keep(trial, "damaged", &trial->damaged);
    }
}

typedef struct totals {
    int64_t trials, failures, strict_trials, rows, rows_saved;
} totals;

static void run_trial(uint64_t seed, totals *sum) {
    damage_trial trial = {seed, seed << 32};
    trial.sound = drawn_file_make(&trial.state);
    creak_scan *scan = scan_of_bytes(&trial.sound.bytes);
    trial.truth = read_scan(scan);
    reading audit = audit_scan(scan);
    draw_faults(&trial);
    apply_faults(&trial);
    for (int i = 0; i < trial.count; i++)
        trial.unknowable += unknowable_rows(&trial, trial.faults[i]);
    int64_t rows_saved = 0;
    bool is_sound = !trial.truth.error && !audit.error && creak_report_rows(trial.truth.report) == trial.sound.rows;
    const char *verdict = is_sound ? judge(&trial, &rows_saved) : "the sound file does not read or verify";
    if (verdict)
        tell_failure(&trial, verdict);
    *sum = (totals){sum->trials + 1, sum->failures + (verdict != NULL), sum->strict_trials + !trial.unknowable,
                    sum->rows + trial.sound.rows, sum->rows_saved + rows_saved};
    reading_clear(&audit);
    reading_clear(&trial.truth);
    creak_scan_free(scan);
    drawn_file_clear(&trial.sound);
    free(trial.damaged.data);
}

static int64_t setting(const char *name, int64_t otherwise) {
    const char *given = getenv(name);
    return given ? strtoll(given, NULL, 10) : otherwise;
}

static void no_wrong_row_comes_of_damage_that_shows(void **state) {
    (void)state;
    int64_t seed = setting("CREAK_TEST_SEED", 1), seconds = setting("CREAK_TEST_SECONDS", 0);
    int64_t trials = setting("CREAK_TEST_TRIALS", seconds ? INT64_MAX : DEFAULT_TRIALS);
    totals sum = {0};
    for (time_t start = time(NULL);
         sum.trials < trials && sum.failures < MOST_FAILURES && (!seconds || time(NULL) - start < seconds);)
        run_trial((uint64_t)(seed + sum.trials), &sum);
    if (getenv("CREAK_TEST_SEED") || seconds)
        print_message("%" PRId64 " trials from seed %" PRId64 ", %" PRId64 " with no wrong row excused: %" PRId64
                      " failed; %" PRId64 " of %" PRId64 " rows were saved.\n",
                      sum.trials, seed, sum.strict_trials, sum.failures, sum.rows_saved, sum.rows);
    assert_int_equal(sum.failures, 0);
    /* Neither excuses nor refusals may be what passes the test. */
    assert_true(sum.trials < DEFAULT_TRIALS ||
                (2 * sum.strict_trials > sum.trials && 5 * sum.rows_saved > 2 * sum.rows));
}

static void seeds_that_once_failed_pass(void **state) {
    (void)state;
    static const uint64_t seeds[] = {
        279,     5110,    19522,   24614,   37260,   40113,   46138,   48370,   60943,   61996,   115,     1312,
        1930,    3002,    3183,    3237,    4017,    4464,    4830,    5801,    11974,   14701,   26378,   31389,
        47140,   55712,   59526,   45309,   60905,   66736,   67718,   113071,  113685,  131694,  133038,  120550,
        120802,  124555,  215100,  219613,  18893,   46394,   64124,   108697,  118990,  214105,  1000551, 1016274,
        1023437, 1040646, 1050523, 1053969, 1061209, 1061827, 1063635, 1075620, 1078971, 1083902, 1085513, 1094441,
        1111681, 1117785, 1119639, 1120358, 1141627, 1152715, 1157086, 1161234, 1166825, 1173547, 1175420, 1179880,
        1218301, 1220856, 1223589, 1239499, 1243223, 1284136, 1284428, 1287947, 1312047, 1317254};
    totals sum = {0};
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        run_trial(seeds[i], &sum);
    assert_int_equal(sum.failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_wrong_row_comes_of_damage_that_shows),
                                       cmocka_unit_test(seeds_that_once_failed_pass)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
