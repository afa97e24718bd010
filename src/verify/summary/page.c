/* A summary as one page of HTML. */
#include "verify/summary/summary.h"

#include "verify/summary/style.h"

#include <stdlib.h>

/* The room for files in full, and for those that get a line. */
enum { FULL_BYTES = 2200 << 10, BRIEF_BYTES = 800 << 10 };
enum { LONGEST_NAME = 600, LONGEST_TEXT = 1500, MOST_FINDINGS = 20, MOST_ADVICE = 3, MOST_REASONS = 8, MOST_OPEN = 3 };

/* The signs tell verdicts apart where there is no colour. */
static void add_badge(text *out, int32_t verdict) {
    static const char *const signs[VERDICTS] = {"&#10003;", "!", "&#8211;", "?", "&#10005;"};
    text_format(out, "<span class=\"badge %s\"><i aria-hidden=true>%s</i>%s</span>", creak_verdict_name(verdict),
                signs[verdict], creak_verdict_name(verdict));
}

static void add_element(text *out, const char *start, const char *content, const char *end) {
    text_add(out, start);
    text_add_markup(out, content, LONGEST_TEXT);
    text_add(out, end);
}

static void add_fact(text *out, int64_t count, const char *noun) {
    if (count > 0) {
        text_add(out, "<span>");
        text_add_count(out, count, noun);
        text_add(out, "</span> ");
    }
}

static void add_heading_of_file(text *out, const creak_result *result) {
    const char *name = result->file + folder_size_of(result->file);
    const creak_finding *decisive = result->error_count ? decisive_finding(result) : NULL;
    add_badge(out, result->verdict);
    text_add(out, " <b>");
    text_add_markup(out, *name ? name : result->file, LONGEST_NAME);
    text_add(out, "</b> <span class=facts>");
    if (decisive)
        add_element(out, "<span>", decisive->reason, "</span> ");
    add_fact(out, result_count(result, CREAK_COUNT_ROWS_LOST), "lost row");
    add_fact(out, result->rows, result->verdict > CREAK_VERDICT_MISLEADING ? "readable row" : "row");
    text_add(out, "</span>");
}

/* A message starts with its place in brackets. The file's name is in the heading, so it is left out there. */
static void add_message(text *out, const char *message, const char *file) {
    size_t size = strlen(file);
    const char *rest = message && *message == '[' && strncmp(message + 1, file, size) == 0 ? message + 1 + size : "";
    if (strncmp(rest, "] ", 2) == 0 || strncmp(rest, ": ", 2) == 0)
        add_element(out, *rest == ':' ? "<p>[" : "<p>", rest + 2, "</p>");
    else
        add_element(out, "<p>", message, "</p>");
}

static void add_findings(text *out, const char *file, const char *kind, const creak_finding *findings, size_t count) {
    for (size_t i = 0; i < MIN(count, MOST_FINDINGS); i++) {
        const creak_finding *found = &findings[i];
        text_format(out, "<li class=%s><span class=facts><span>%s %zu</span> ", kind, kind, i + 1);
        add_element(out, "<span>", found->reason, "</span> ");
        if (found->writer_bug)
            add_element(out, "<span>known bug ", found->writer_bug, "</span> ");
        if (found->lost_rows > 0 && found->first_lost_row >= 0 &&
            found->lost_rows <= INT64_MAX - found->first_lost_row) {
            text_add(out, "<span>loses rows ");
            text_add_grouped(out, found->first_lost_row);
            text_add(out, " to ");
            text_add_grouped(out, found->first_lost_row + found->lost_rows - 1);
            text_add(out, "</span>");
        }
        text_add(out, "</span>");
        add_message(out, found->message, file);
        text_add(out, "</li>\n");
    }
}

static void add_advice(text *out, const creak_result *result) {
    const creak_finding *decisive = decisive_finding(result);
    const char *given[MOST_ADVICE];
    size_t count = 0;
    for (size_t i = 0; decisive && i <= result->error_count && count < MOST_ADVICE; i++) {
        const creak_finding *found = i ? &result->errors[i - 1] : decisive;
        /* The advice for a lesser fault, such as to ignore a statistic, does not hold beside a worse one. */
        bool is_needless = !found->advice || found->verdict != decisive->verdict;
        for (size_t j = 0; j < count; j++)
            is_needless = is_needless || strcmp(given[j], found->advice) == 0;
        if (is_needless)
            continue;
        text_add(out, count ? "" : "<div class=advice><h4>What to do</h4>");
        add_element(out, "<p>", given[count++] = found->advice, "</p>");
    }
    if (count && result->rows > 0 && result_count(result, CREAK_COUNT_ROWS_LOST) > 0) {
        text_add(out, "<p>Without a copy, <code>creak repair</code> saves at least ");
        text_add_count(out, result->rows, "row");
        text_add(out, " to a new file. Give it any baseline and keys that this audit had.</p>");
    }
    text_add(out, count ? "</div>\n" : "");
}

static char *file_in_full(const creak_result *result) {
    text out = {0};
    text_add(&out, "<summary>");
    add_heading_of_file(&out, result);
    text_add(&out, "</summary>\n<ul class=findings>");
    add_findings(&out, result->file, "error", result->errors, result->error_count);
    add_findings(&out, result->file, "warning", result->warnings, result->warning_count);
    size_t unshown = result->error_count - MIN(result->error_count, MOST_FINDINGS) + result->warning_count -
                     MIN(result->warning_count, MOST_FINDINGS) +
                     (size_t)result_count(result, CREAK_COUNT_FINDINGS_DROPPED);
    if (unshown) {
        text_add(&out, "<li class=more>and ");
        text_add_count(&out, (int64_t)unshown, "more finding");
        text_add(&out, "</li>");
    }
    text_add(&out, "</ul>");
    add_advice(&out, result);
    text_add(&out, result->picture ? result->picture : "");
    return text_finish(&out);
}

bool page_take(creak_summary *sum, const creak_result *result) {
    worst_files *kept = &sum->listed[result->verdict];
    /* The first file may turn out to be the only one, which is shown whatever its verdict. */
    if ((result->verdict == CREAK_VERDICT_OK && sum->files > 0) || kept->brief_bytes > BRIEF_BYTES)
        return true;
    text brief = {0};
    add_heading_of_file(&brief, result);
    bool has_room = kept->full_bytes < FULL_BYTES;
    shown_file file = {strndup(result->file, folder_size_of(result->file)), has_room ? file_in_full(result) : NULL,
                       text_finish(&brief)};
    if (file.folder && file.brief && (file.full || !has_room) && LIST_PUSH(&kept->shown, file)) {
        kept->full_bytes += file.full ? strlen(file.full) : 0;
        kept->brief_bytes += file.full ? 0 : strlen(file.brief);
        return true;
    }
    free(file.folder);
    free(file.full);
    free(file.brief);
    return false;
}

static void add_headline(text *out, const creak_summary *sum) {
    static const char *const states[VERDICTS][2] = {
        {"is ok", "are ok"},
        {"has misleading metadata", "have misleading metadata"},
        {"could not be verified", "could not be verified"},
        {"is suspect", "are suspect"},
        {"is damaged", "are damaged"},
    };
    int32_t worst = VERDICTS - 1;
    while (worst > 0 && sum->verdicts[worst] == 0)
        worst--;
    int64_t count = sum->verdicts[worst];
    if (sum->files == 0 || (sum->failure && worst == CREAK_VERDICT_OK)) {
        text_add(out, sum->failure ? "The audit failed" : "No file was checked");
        return;
    }
    if (sum->files == 1) {
        text_add(out, "The file");
    } else {
        text_add(out, count == sum->files ? "All " : "");
        if (count < sum->files) {
            text_add_grouped(out, count);
            text_add(out, " of ");
        }
        text_add_count(out, sum->files, "file");
    }
    if (worst == CREAK_VERDICT_DAMAGED && count == sum->other_schemas)
        text_add(out, count == 1 ? " has another schema" : " have another schema");
    else
        text_format(out, " %s", states[worst][count != 1]);
}

static void add_top(text *out, const creak_summary *sum) {
    text_add(out,
             "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
             "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
             "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
             "<title>");
    add_headline(out, sum);
    text_add(out, " - creak verify</title>\n<style>\n");
    for (size_t i = 0; i < COUNT_OF(page_style); i++)
        text_add(out, page_style[i]);
    text_add(out, "</style></head>\n<body><main>\n<header><p class=place><b>creak verify</b> ");
    text_add_markup(out, sum->place, LONGEST_NAME);
    text_add(out, "</p><h1>");
    add_headline(out, sum);
    text_add(out, "</h1><p class=facts>");
    add_fact(out, sum->counts[CREAK_COUNT_ROWS_LOST], "lost row");
    add_fact(out, sum->rows, "readable row");
    text_add(out, "<span>");
    text_add_size(out, sum->counts[CREAK_COUNT_FILE_BYTES]);
    text_add(out, "</span> ");
    if (*sum->started)
        text_format(out, "<span><time datetime=\"%s\">%.10s %.5s UTC, in %" PRId64 ".%02" PRId64 " s</time></span> ",
                    sum->started, sum->started, strchr(sum->started, 'T') + 1, sum->milliseconds / 1000,
                    sum->milliseconds % 1000 / 10);
    text_format(out, "<span>creak %s</span></p></header>\n", creak_version());
    if (sum->failure)
        add_element(out, "<div class=\"advice failure\"><h4>The audit itself failed</h4><p>",
                    creak_error_message(sum->failure), "</p></div>\n");
}

static void add_verdicts(text *out, const creak_summary *sum) {
    verdict_line lines[VERDICTS + 1];
    size_t count = verdict_lines(sum, lines);
    text_add(out, "<ul class=verdicts>");
    for (size_t i = 0; i < count; i++) {
        text_add(out, "<li><b>");
        text_add_grouped(out, lines[i].files);
        text_add(out, "</b> ");
        add_badge(out, lines[i].verdict);
        text_format(out, " <p>%s</p></li>\n", lines[i].meaning);
    }
    text_add(out, "</ul>\n");
}

static void add_check_lines(text *out, check_lines lines) {
    for (const check_line *line = lines.items; line < lines.items + lines.count; line++) {
        text_add(out, "<li><b>");
        if (line->all > 1) {
            text_add_grouped(out, line->count);
            text_add(out, " of ");
        }
        text_add_count(out, line->all > 1 ? line->all : line->count, line->noun);
        text_format(out, "</b> %s</li>\n", line->text);
    }
}

static void add_checks(text *out, const creak_summary *sum) {
    check_lines passed = passed_checks(sum), open = open_checks(sum);
    text_add(out, "<div class=checks><section><h2>Checked, and passed</h2><ul class=passed>");
    add_check_lines(out, passed);
    text_add(out, passed.count ? "" : "<li class=more>No checksum or statistic vouches for a file</li>");
    text_add(out, "</ul></section>\n<section><h2>Could not be checked</h2><ul class=open>");
    size_t start = out->size;
    add_check_lines(out, open);
    for (size_t cause = 0; cause < SKIP_CAUSES; cause++) {
        if (sum->skipped[cause] == 0)
            continue;
        text_add(out, "<li><b>");
        text_add_grouped(out, sum->skipped[cause]);
        text_format(out, " skipped:</b> %s</li>\n", skip_causes[cause]);
    }
    text_add(out, out->size > start ? "" : "<li class=more>Nothing else</li>");
    text_add(out, "</ul></section></div>\n");
}

static void add_reasons(text *out, const char *title, const file_counts *reasons) {
    if (reasons->count == 0)
        return;
    text_format(out, "<p class=facts><b>%s</b> ", title);
    for (size_t i = 0; i < MIN(reasons->count, MOST_REASONS); i++) {
        add_element(out, "<span>", reasons->items[i].name, " in ");
        text_add_count(out, reasons->items[i].files, "file");
        text_add(out, "</span> ");
    }
    add_fact(out, (int64_t)reasons->count - MOST_REASONS, "other");
    text_add(out, "</p>\n");
}

/* A file that has a place on the page. `rank` counts from the first of the worst verdict. */
typedef struct placed_file {
    const shown_file *file;
    size_t rank, folder_rank;
    bool is_full;
} placed_file;

typedef LIST(placed_file) placed_files;

static int by_folder(const void *left, const void *right) {
    const placed_file *a = left, *b = right;
    int order = strcmp(a->file->folder, b->file->folder);
    return order ? order : COMPARE(a->rank, b->rank);
}

static int by_worst_folder(const void *left, const void *right) {
    const placed_file *a = left, *b = right;
    return a->folder_rank != b->folder_rank ? COMPARE(a->folder_rank, b->folder_rank) : COMPARE(a->rank, b->rank);
}

/* False without memory. */
static bool place_files(const creak_summary *sum, placed_files *placed) {
    enum { TAGS = 128 }; /* around a file and its folder, whose escaped name is up to 6 times as long */
    size_t full_bytes = 0, brief_bytes = 0;
    for (int32_t verdict = VERDICTS; verdict-- > (sum->files == 1 ? 0 : 1);) {
        const shown_file *files = sum->listed[verdict].shown.items;
        for (size_t i = 0; i < sum->listed[verdict].shown.count && brief_bytes < BRIEF_BYTES; i++) {
            bool is_full = files[i].full && full_bytes < FULL_BYTES;
            bool has_own_folder = i == 0 || strcmp(files[i].folder, files[i - 1].folder) != 0;
            *(is_full ? &full_bytes : &brief_bytes) += strlen(is_full ? files[i].full : files[i].brief) + TAGS +
                                                       has_own_folder * MIN(strlen(files[i].folder) * 6, LONGEST_NAME);
            placed_file next = {&files[i], placed->count, placed->count, is_full};
            if (!LIST_PUSH(placed, next))
                return false;
        }
    }
    if (placed->count == 0)
        return true;
    qsort(placed->items, placed->count, sizeof *placed->items, by_folder);
    for (size_t i = 1; i < placed->count; i++)
        if (strcmp(placed->items[i].file->folder, placed->items[i - 1].file->folder) == 0)
            placed->items[i].folder_rank = placed->items[i - 1].folder_rank;
    qsort(placed->items, placed->count, sizeof *placed->items, by_worst_folder);
    return true;
}

static void add_files(text *out, const creak_summary *sum) {
    placed_files placed = {0};
    out->failed |= !place_files(sum, &placed);
    int64_t not_ok = sum->files - sum->verdicts[CREAK_VERDICT_OK];
    if (sum->files > 1) {
        text_add(out, not_ok ? "<h2 class=list>Files that are not ok</h2>\n" : "");
        add_reasons(out, "Errors", &sum->errors);
        add_reasons(out, "Known bugs of writers", &sum->bugs);
        add_reasons(out, "Warnings", &sum->warnings);
    }
    for (size_t i = 0; i < placed.count; i++) {
        const placed_file *each = &placed.items[i];
        if (sum->files > 1 && (i == 0 || each->folder_rank != each[-1].folder_rank)) {
            text_add(out, "<h3>");
            text_add_markup(out, *each->file->folder ? each->file->folder : "./", LONGEST_NAME);
            text_add(out, "</h3>\n");
        }
        if (each->is_full)
            text_format(out, "<details class=file%s>%s</details>\n", each->rank < MOST_OPEN ? " open" : "",
                        each->file->full);
        else
            text_format(out, "<div class=\"file brief\">%s</div>\n", each->file->brief);
    }
    if (not_ok > (int64_t)placed.count) {
        text_add(out, "<p class=more>The page has no room for ");
        text_add_count(out, not_ok - (int64_t)placed.count, "more file");
        text_add(out, ", of which none is worse than those above. The reports of the files have them all.</p>");
    }
    free(placed.items);
}

void add_summary_page(text *out, const creak_summary *sum) {
    add_top(out, sum);
    add_verdicts(out, sum);
    add_checks(out, sum);
    add_files(out, sum);
    text_add(out, "</main></body></html>");
}
