#include "help.h"
#include "remote.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static int run_command(session *run, const command *chosen, int count, char **words) {
    creak_error *error = arguments_parse(chosen->bit, count, words, &run->given);
    if (error)
        return fail_with(run, error);
    if (has_flag(run, FLAG_HELP)) {
        print_command_help(&run->out, chosen);
        return 0;
    }
    int status = fail_with(run, check_outputs(&run->given, NULL));
    return !status ? chosen->run(run) : chosen->bit == REPAIR ? status : EXIT_CANNOT_WRITE;
}

static creak_error *no_such_command(const char *word) {
    if (access(word, F_OK) != 0 && !strpbrk(word, "./*"))
        return usage_error("The first argument must be cat, count, verify, inspect or repair, not '%s'", word);
    const char *source = strstr(word, "://") ? "URL" : word; /* which may hold secrets */
    return usage_error("A command comes first: 'creak cat %s' prints its rows, 'creak verify %s' checks it, and "
                       "'creak inspect %s' shows its layout",
                       source, source, source);
}

static int dispatch(session *run, int count, char **words) {
    if (count == 0) {
        print_overview(&run->messages);
        return CREAK_CALLER_MISUSE;
    }
    const command *chosen = command_named(words[0]);
    if (chosen)
        return run_command(run, chosen, count, words);
    if (strcmp(words[0], "--version") == 0) {
        output_format(&run->out, "creak %s\n", creak_version());
        return 0;
    }
    if (strcmp(words[0], "--help") != 0 && strcmp(words[0], "-h") != 0 && strcmp(words[0], "help") != 0)
        return fail_with(run, no_such_command(words[0]));
    if (count > 1 && (chosen = command_named(words[1])))
        print_command_help(&run->out, chosen);
    else
        print_overview(&run->out);
    return 0;
}

/* A reader that has closed the pipe has all that it wanted. */
static int finish_output(session *run) {
    if (output_flush(&run->out) || run->out.failure == EPIPE)
        return 0;
    if (run->out.failure == ENOMEM)
        return fail_with(run, no_memory());
    output_coloured(&run->messages, RED, "error:");
    output_format(&run->messages, " Cannot write the output: %s\n", strerror(run->out.failure));
    return EXIT_CANNOT_WRITE;
}

/* A file that is opened later must not get the number of a closed standard stream, or rows would be printed into it.
 * Each stand-in is opened the wrong way round, so that using it still fails. */
static void hold_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv) {
    hold_closed_streams();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    session run = {.out = output_open(STDOUT_FILENO), .messages = output_open(STDERR_FILENO)};
    int status = dispatch(&run, argc > 0 ? argc - 1 : 0, argv + 1);
    int output_status = finish_output(&run);
    output_flush(&run.messages);
    output_clear(&run.out);
    output_clear(&run.messages);
    creak_output_free(run.report_file);
    creak_output_free(run.junit_file);
    creak_output_free(run.html_file);
    remote_free(run.remote);
    creak_keys_free(run.keys);
    creak_context_free(run.context);
    arguments_clear(&run.given);
    /* A lost output outweighs damage, whose status promises that the rows before it were delivered. */
    return output_status ? output_status : status;
}
