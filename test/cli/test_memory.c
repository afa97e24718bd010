/* Fails each allocation of a command in turn. It must then say so, or print all that it would have. */
#include "cli/help.h"
#include "harness/inject.h"
#include "support/expect.h"
#include "support/reading.h"
#include "support/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_WORDS = 12 };

typedef struct outcome {
    bool met_fault;
    int status;
    char *printed;
} outcome;

static outcome run_failing(char *const *given_words, int64_t allocation) {
    char *words[MOST_WORDS] = {0};
    int count = 0;
    for (; given_words[count]; count++)
        words[count] = given_words[count];
    const command *chosen = command_named(words[0]);
    session run = {.out = output_open(open("printed", O_WRONLY | O_CREAT | O_TRUNC, 0600)),
                   .messages = output_open(open("/dev/null", O_WRONLY))};
    optind = 0;
    inject_start(allocation, false);
    int status = fail_with(&run, arguments_parse(chosen->bit, count, words, &run.given));
    if (!status)
        status = chosen->run(&run);
    if (!output_flush(&run.out) && run.out.failure == ENOMEM)
        status = CREAK_IO;
    close(run.out.descriptor);
    close(run.messages.descriptor);
    output_clear(&run.out);
    output_clear(&run.messages);
    creak_context_free(run.context);
    arguments_clear(&run.given);
    bool met_fault = inject_stop();
    assert_int_equal(inject_live_blocks(), 0);
    return (outcome){met_fault, status, file_contents("printed", NULL)};
}

static void sweep(char *const *words) {
    outcome clean = run_failing(words, -1);
    assert_int_equal(clean.status, 0);
    int64_t refusals = 0;
    for (int64_t allocation = 0, more = true; more; allocation++) {
        outcome done = run_failing(words, allocation);
        refusals += done.status == CREAK_IO;
        if (done.status != CREAK_IO) {
            assert_int_equal(done.status, 0);
            assert_string_equal(done.printed, clean.printed);
        } else if (strcmp(words[0], "cat") == 0 && *done.printed) {
            assert_int_equal(done.printed[strlen(done.printed) - 1], '\n');
        }
        more = done.met_fault;
        free(done.printed);
    }
    assert_true(refusals > 10);
    free(clean.printed);
}

#define SWEEP(...) sweep((char *const[]){__VA_ARGS__, "testdata/tool/awkward.parquet", NULL})

static void no_command_hides_a_failed_allocation(void **state) {
    (void)state;
    SWEEP("cat", "--threads=1", "--format=jsonl", "--columns=text", "--split=0:1G");
    SWEEP("cat", "--threads=1", "--format=csv");
    SWEEP("cat", "--threads=1", "--format=table");
    SWEEP("verify", "--threads=1");
    SWEEP("verify", "--threads=1", "--json");
    put_text("list", "testdata/sound\n");
    SWEEP("verify", "--threads=1", "--same-schema", "--files-from=list", "--include=awk*");
    SWEEP("inspect");
    SWEEP("inspect", "--pages");
    SWEEP("inspect", "--json");
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(no_command_hides_a_failed_allocation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
