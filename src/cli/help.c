#include "help.h"

enum { HELP_COLUMN = 29 };

static const command commands[] = {
    {"cat", CAT, run_cat, "print rows, checking every page that they come from",
     "Prints the rows of all sources as one stream, and stops at the first error.\n",
     "  creak cat --limit 10 trips.parquet\n"
     "  creak cat --columns id,fare --where \"year >= 2024 AND fare > 10\" lake/\n"
     "  creak cat --format csv trips.parquet > trips.csv\n"
     "  creak cat --salvage --report losses.json damaged.parquet > saved.jsonl\n"},
    {"count", COUNT, run_count, "print the number of rows",
     "Prints how many rows the sources have, or how many meet a condition. Without\n"
     "--where it reads only the footers, and checks no page.\n",
     "  creak count lake/\n"
     "  creak count --where \"year = 2024 AND fare > 10\" 'lake/**/*.parquet'\n"},
    {"verify", VERIFY, run_verify, "find every error, and give each file a verdict",
     "Reads everything, continues after errors, and compares statistics, indexes and\n"
     "Bloom filters with the values. Each file is ok, misleading (the rows are right,\n"
     "but metadata is wrong), suspect (either may be wrong), damaged or not-verified.\n",
     "  creak verify lake/\n"
     "  creak verify --quiet --fail-on suspect --save-baseline lake.baseline lake/\n"
     "  creak verify --strict --checksums require trips.parquet\n"
     "  creak verify --json s3://bucket/lake/ | jq -r '.verdict + \" \" + .file'\n"},
    {"inspect", INSPECT, run_inspect, "show the schema, row groups, chunks and pages",
     "Shows what the metadata says, or as much of it as survives in a damaged file.\n"
     "It decodes no value and checks no checksum; creak verify does.\n",
     "  creak inspect trips.parquet\n"
     "  creak inspect --pages --columns fare --row-groups 1 trips.parquet\n"
     "  creak inspect --json trips.parquet | jq '.row_groups[].rows'\n"},
    {"repair", REPAIR, run_repair, "write the intact rows of a damaged file to a new file",
     "Writes a new file from one damaged SOURCE, which is never changed. It mends what\n"
     "it can, leaves out rows that may be wrong, and gives every page a checksum. The\n"
     "status is 0 if no row was lost, or else that of the first error that lost rows.\n"
     "Of a folder or several sources, each file that needs it goes into a new folder.\n",
     "  creak repair --output mended.parquet damaged.parquet\n"
     "  creak repair --output repaired/ lake/\n"
     "  creak repair --output ids.parquet --columns id --report losses.json a.parquet\n"},
};

static const char sources[] = "A SOURCE is a file, a folder, a pattern such as 'lake/**/*.parquet', an\nhttp://, "
                              "https:// or s3:// URL, or - for standard input.\n";

static const char conditions[] = "An EXPR is made of these tests, with AND, OR, NOT and parentheses:\n"
                                 "  fare >= 10.5             also =, !=, <, <= and >\n"
                                 "  city IN ('Oslo', 'Lima')\n"
                                 "  day BETWEEN '2024-01-01' AND '2024-01-31'\n"
                                 "  name LIKE 'A_a%'         % is any run of characters, and _ is one\n"
                                 "  tip IS NULL              also IS TRUE, IS FALSE and IS DISTINCT FROM 1\n"
                                 "NOT may precede IN, BETWEEN and LIKE, and follow IS. A struct's field is a.b,\n"
                                 "and a name with a space is \"first name\". There are no functions.\n";

static const char statuses[] = "Exit status, which is that of the first error:\n"
                               "  0  success\n"
                               "  1  the output could not be written\n"
                               "  2  caller-misuse        fix the command\n"
                               "  3  io                   a retry may work\n"
                               "  4  stale-metadata       a cached footer is not this file's\n"
                               "  5  read-invalid         restore or rewrite the file\n"
                               "  6  schema-incompatible  fix the data set or the choice of columns\n"
                               "  7  unsupported          the file may be valid; follow the message\n";

const command *command_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    }
    return NULL;
}

void print_overview(output *out) {
    output_text(out, "creak reads Parquet files, and says exactly what is wrong with one, and where.\n\n"
                     "Usage: creak COMMAND [FLAGS] SOURCE...\n"
                     "       creak COMMAND --help\n"
                     "       creak --version\n\nCommands:\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        output_format(out, "  %-9s%s\n", commands[i].name, commands[i].summary);
    output_format(out, "\n%s\nExamples:\n", sources);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        output_bytes(out, commands[i].examples, strcspn(commands[i].examples, "\n") + 1);
    output_format(out, "\n%s", statuses);
}

static void print_flag(output *out, const flag *given_flag) {
    size_t start = out->size;
    output_format(out, "  --%s%s%s", given_flag->name, given_flag->placeholder ? " " : "",
                  given_flag->placeholder ? given_flag->placeholder : "");
    size_t used = out->size - start;
    if (used + 2 > HELP_COLUMN) {
        output_text(out, "\n");
        used = 0;
    }
    output_repeat(out, " ", HELP_COLUMN - used);
    output_format(out, "%s\n", given_flag->help);
}

void print_command_help(output *out, const command *chosen) {
    output_format(out, "Usage: creak %s [FLAGS] SOURCE...\n\n%s%s", chosen->name, chosen->description, sources);
    const char *section = NULL;
    for (const flag *one = flags; one < flags + FLAG_COUNT; one++) {
        if (!(one->commands & chosen->bit))
            continue;
        if (one->section != section)
            output_format(out, "\n%s:\n", section = one->section);
        print_flag(out, one);
    }
    if (flags[FLAG_WHERE].commands & chosen->bit)
        output_format(out, "\n%s", conditions);
    output_format(out, "\nExamples:\n%s\n%s", chosen->examples, statuses);
}
