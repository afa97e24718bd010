#include "progress.h"

#include <inttypes.h>
#include <time.h>

enum { QUIET_MS = 500, REDRAW_MS = 100, SHORTEST_NAME = 4 };

int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

progress progress_start(output *out) {
    return (progress){.out = out, .next_ms = now_ms() + QUIET_MS};
}

void progress_erase(progress *line) {
    if (line->shown)
        output_format(line->out, "\r%*s\r", (int)line->shown, "");
    line->shown = 0;
    output_flush(line->out);
}

void progress_update(void *self, const char *file, int64_t rows_done, int64_t rows) {
    progress *line = self;
    output *out = line->out;
    if (!out->is_terminal || now_ms() < line->next_ms)
        return;
    line->next_ms = now_ms() + REDRAW_MS;
    progress_erase(line);
    output_format(out, "%3d%% of file %" PRId64 "/%" PRId64 ": ",
                  rows > 0 ? (int)(100.0 * (double)rows_done / (double)rows) : 100, line->files_done + 1, line->files);
    /* The last column stays free, since a line that wraps cannot be erased. */
    size_t width = output_width(out);
    if (width > out->size + SHORTEST_NAME)
        output_shortened(out, bytes_of(file), width - out->size - 1);
    line->shown = display_width(output_held(out));
    output_flush(out);
}
