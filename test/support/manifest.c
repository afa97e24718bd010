#include "support/manifest.h"

#include "support/expect.h"
#include "support/reading.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static manifest manifest_load(const char *path) {
    manifest table = {.path = strdup(path)};
    char *contents = file_contents(path, NULL), *rest = contents;
    for (char *text; (text = strsep(&rest, "\n")) && *text;) {
        manifest_line line;
        for (size_t i = 0; i < CELL_COUNT; i++)
            line.cells[i] = strdup(text ? strsep(&text, "\t") : "");
        assert_true(LIST_PUSH(&table.lines, line));
    }
    free(contents);
    return table;
}

void manifest_save(const manifest *table) {
    FILE *out = fopen(table->path, "w");
    assert_non_null(out);
    for (size_t i = 0; i < table->lines.count; i++) {
        char *const *cells = table->lines.items[i].cells;
        size_t count = CELL_COUNT;
        while (count > 1 && !*cells[count - 1])
            count--;
        for (size_t cell = 0; cell < count; cell++)
            fprintf(out, "%s%c", cells[cell], cell + 1 < count ? '\t' : '\n');
    }
    assert_int_equal(fclose(out), 0);
}

static void add_fixtures(corpus *all, const manifest *table) {
    for (size_t i = 1; i < table->lines.count; i++) {
        manifest_line *line = &table->lines.items[i];
        if (i == 1 || strcmp(line->cells[CELL_FILE], line[-1].cells[CELL_FILE]) != 0)
            assert_true(LIST_PUSH(&all->fixtures, ((line_span){line, 0})));
        all->fixtures.items[all->fixtures.count - 1].count++;
    }
}

int corpus_load(void **state) {
    glob_t found;
    if (chdir("testdata") != 0 || glob("manifest/*.tsv", 0, NULL, &found) != 0)
        return -1;
    corpus *all = *state = calloc(1, sizeof *all);
    for (size_t i = 0; all && i < found.gl_pathc; i++) {
        assert_true(LIST_PUSH(&all->manifests, manifest_load(found.gl_pathv[i])));
        add_fixtures(all, &all->manifests.items[i]);
    }
    globfree(&found);
    return all ? 0 : -1;
}

int corpus_free(void **state) {
    corpus *all = *state;
    for (size_t i = 0; i < all->manifests.count; i++) {
        manifest *table = &all->manifests.items[i];
        for (size_t line = 0; line < table->lines.count; line++)
            for (size_t cell = 0; cell < CELL_COUNT; cell++)
                free(table->lines.items[line].cells[cell]);
        free(table->lines.items);
        free(table->path);
    }
    free(all->manifests.items);
    free(all->fixtures.items);
    free(all);
    return chdir("..");
}

/* A fixture that needs an optional codec has its name in its own. */
static bool is_built_for(const char *path) {
    return (CREAK_WITH_LZ4 || !strstr(path, "lz4")) && (CREAK_WITH_BROTLI || !strstr(path, "brotli")) &&
           (CREAK_WITH_CRYPTO || !strstr(path, "encrypted/"));
}

line_span fixture_mode(line_span fixture, const char *mode) {
    line_span lines = {0};
    for (size_t i = is_built_for(fixture_path(fixture)) ? fixture.count : 0; i-- > 0;)
        if (strcmp(fixture.first[i].cells[CELL_MODE], mode) == 0)
            lines = (line_span){&fixture.first[i], lines.count + 1};
    return lines;
}

bool fixture_is_ok(line_span fixture, const char *mode) {
    line_span lines = fixture_mode(fixture, mode);
    return lines.count > 0 && strcmp(lines.first->cells[CELL_CODE], "ok") == 0;
}

char *fixture_rows(line_span fixture) {
    const char *original = fixture.first->cells[CELL_ORIGINAL], *parquet = *original ? original : fixture_path(fixture);
    char path[256];
    snprintf(path, sizeof path, "%.*s.rows", (int)(strrchr(parquet, '.') - parquet), parquet);
    return *original || access(path, F_OK) == 0 ? file_contents(path, NULL) : NULL;
}
