/* The tool on a pseudo-terminal. */
#include "cli/progress.h"
#include "support/expect.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

typedef struct terminal {
    int master, slave;
} terminal;

static terminal terminal_open(unsigned short columns) {
    terminal pair = {.master = posix_openpt(O_RDWR | O_NOCTTY)};
    assert_true(pair.master >= 0 && grantpt(pair.master) == 0 && unlockpt(pair.master) == 0);
    pair.slave = open(ptsname(pair.master), O_RDWR | O_NOCTTY);
    struct termios settings;
    assert_int_equal(tcgetattr(pair.slave, &settings), 0);
    cfmakeraw(&settings);
    assert_int_equal(tcsetattr(pair.slave, TCSANOW, &settings), 0);
    assert_int_equal(ioctl(pair.slave, TIOCSWINSZ, &(struct winsize){.ws_row = 24, .ws_col = columns}), 0);
    return pair;
}

/* All that was written to it. Lasts until the next call. */
static const char *terminal_close(terminal pair) {
    static char screen[32768];
    size_t size = 0;
    close(pair.slave);
    for (ssize_t got; (got = read(pair.master, screen + size, sizeof screen - 1 - size)) > 0;)
        size += (size_t)got;
    close(pair.master);
    screen[size] = '\0';
    return screen;
}

static const char *screen_of(const char *variables, const char *words, int expected_status) {
    terminal pair = terminal_open(80);
    char command[512];
    snprintf(command, sizeof command, "unset NO_COLOR; TERM=xterm %s $EMULATOR \"$BUILD/creak\" %s", variables, words);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, pair.slave, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, pair.slave, STDERR_FILENO);
    pid_t child;
    char *const arguments[] = {"sh", "-c", command, NULL};
    assert_int_equal(posix_spawnp(&child, "sh", &actions, NULL, arguments, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    const char *screen = terminal_close(pair);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), expected_status);
    return screen;
}

static void expect_part(const char *screen, const char *part) {
    if (!strstr(screen, part))
        fail_msg("The screen lacks\n%s\nand shows\n%s", part, screen);
}

static void a_table_is_the_default_and_colour_can_be_refused(void **state) {
    (void)state;
    const char *words = "cat --columns id,fare --skip 3 --limit 1 testdata/sound/trips.parquet";
    const char *coloured = "\033[1mid\033[0m  \033[1mfare\033[0m\n--  ----\n 4  \033[2mnull\033[0m\n";
    assert_string_equal(screen_of("", words, 0), coloured);
    assert_string_equal(screen_of("NO_COLOR=", words, 0), coloured);
    assert_string_equal(screen_of("NO_COLOR=1", words, 0), "id  fare\n--  ----\n 4  null\n");
    assert_string_equal(screen_of("TERM=dumb", words, 0), "id  fare\n--  ----\n 4  null\n");
}

static void no_control_character_arrives_raw(void **state) {
    (void)state;
    static const char *const commands[] = {
        "cat testdata/tool/awkward.parquet",
        "cat --format csv testdata/tool/awkward.parquet",
        "cat --format jsonl testdata/tool/awkward.parquet",
        "inspect --pages testdata/tool/awkward.parquet testdata/tool/annotated.parquet",
        "inspect --json testdata/tool/awkward.parquet testdata/tool/annotated.parquet",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *screen = screen_of("NO_COLOR=1", commands[i], 0);
        expect_part(screen, "1b[1m");
        assert_null(strchr(screen, '\033'));
        assert_null(strstr(screen, "\xc2\x9b"));
        assert_null(strstr(screen, "two\r"));
    }
    expect_part(screen_of("", "cat --format avro testdata/tool/awkward.parquet", 2),
                "Avro is binary, and is not written to a terminal; redirect it to a file");
}

static void damage_is_mapped(void **state) {
    (void)state;
    expect_part(screen_of("NO_COLOR=1", "verify testdata/corrupt/flipped-bit.parquet", 5),
                "\n\n  row group           0\n"
                "  id                  ...\n"
                "  category            ...\n"
                "  fare                .X.\n"
                "  year                ...\n"
                "  started             ...\n"
                "  stops.list.element  ...\n"
                "  X damaged  ? not readable  ! warning  . nothing found\n\n");
    expect_part(screen_of("", "verify testdata/corrupt/flipped-bit.parquet", 5), "\033[32m.\033[0m\033[1;31mX\033[0m");
    expect_part(screen_of("NO_COLOR=1", "verify testdata/corrupt/codec-lzo.parquet", 7), "  note               .?\n");
    expect_part(screen_of("NO_COLOR=1", "verify testdata/corrupt/row-group-lacks-a-chunk.parquet", 6),
                "  id                 .X\n  category           .X\n");
    assert_null(
        strstr(screen_of("", "verify testdata/sound/trips.parquet testdata/corrupt/empty.parquet", 5), "row group "));
}

static void a_large_map_is_compact(void **state) {
    (void)state;
    const char *screen = screen_of("NO_COLOR=1", "verify testdata/tool/many-row-groups.parquet", 5);
    expect_part(screen, "  row group  0         20        40\n  c0         X.....................X.......\n");
    expect_part(screen, "  Each mark stands for 2 row groups.\n");
    screen = screen_of("NO_COLOR=1", "verify testdata/tool/many-columns.parquet", 5);
    expect_part(screen, "  row group  0\n  c1         .X\n");
    expect_part(screen, "  The first 20 of 22 columns with errors are shown.\n");
    screen = screen_of("NO_COLOR=1", "verify --max-findings 1 testdata/tool/many-columns.parquet", 5);
    expect_part(screen, "  Only columns with errors are shown.\n");
}

static void progress_waits_fits_and_is_erased(void **state) {
    (void)state;
    terminal pair = terminal_open(28);
    output out = output_open(pair.slave);
    progress line = progress_start(&out);
    line.files = 2;
    line.next_ms = INT64_MAX;
    progress_update(&line, "too soon", 1, 4);
    line.next_ms = 0;
    progress_update(&line, "a\033-long-name", 1, 4);
    line.next_ms = 0;
    line.files_done = 1;
    progress_update(&line, "b", 0, 0);
    progress_erase(&line);
    out.is_terminal = false;
    line.next_ms = 0;
    progress_update(&line, "no terminal", 1, 4);
    output_clear(&out);
    assert_string_equal(terminal_close(pair), " 25% of file 1/2: a\\x1b-...\r                           \r"
                                              "100% of file 2/2: b\r                   \r");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_is_the_default_and_colour_can_be_refused),
        cmocka_unit_test(no_control_character_arrives_raw),
        cmocka_unit_test(damage_is_mapped),
        cmocka_unit_test(a_large_map_is_compact),
        cmocka_unit_test(progress_waits_fits_and_is_erased),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
