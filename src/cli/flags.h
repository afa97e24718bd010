/* The commands and their flags: one table, for the parser and for the help. */
#ifndef CREAK_CLI_FLAGS_H
#define CREAK_CLI_FLAGS_H

#include <creak/base.h>

enum command_bit {
    CAT = 1,
    VERIFY = 2,
    INSPECT = 4,
    REPAIR = 8,
    COUNT = 16,
    ANY_COMMAND = CAT | VERIFY | INSPECT | REPAIR | COUNT
};

typedef enum flag_id {
    FLAG_FORMAT,
    FLAG_FIT,
    FLAG_VERTICAL,
    FLAG_DELIMITER,
    FLAG_NULL,
    FLAG_NO_HEADER,
    FLAG_ESCAPE_FORMULAS,
    FLAG_NO_ESCAPE_FORMULAS,
    FLAG_FIXED_TIMES,
    FLAG_OUTPUT,
    FLAG_FORCE,
    FLAG_REPORT,
    FLAG_JUNIT,
    FLAG_HTML,
    FLAG_JSON,
    FLAG_QUIET,
    FLAG_PAGES,
    FLAG_SUMMARY,
    FLAG_COLUMNS,
    FLAG_EXCLUDE_COLUMNS,
    FLAG_ROW_GROUPS,
    FLAG_SPLIT,
    FLAG_WHERE,
    FLAG_NO_PRUNING,
    FLAG_SKIP,
    FLAG_LIMIT,
    FLAG_TAIL,
    FLAG_HIVE,
    FLAG_NO_HIVE,
    FLAG_HIVE_TYPE,
    FLAG_IGNORE_TABLE_LOG,
    FLAG_UNION,
    FLAG_FILE_COLUMN,
    FLAG_ROW_COLUMN,
    FLAG_INCLUDE,
    FLAG_EXCLUDE,
    FLAG_FILES_FROM,
    FLAG_MIN_AGE,
    FLAG_FAIL_ON,
    FLAG_STRICT,
    FLAG_SAME_SCHEMA,
    FLAG_BASELINE,
    FLAG_SAVE_BASELINE,
    FLAG_FORGET,
    FLAG_CHECKSUMS,
    FLAG_SALVAGE,
    FLAG_TRUST_VALUES,
    FLAG_SCHEMA,
    FLAG_SCHEMA_FROM,
    FLAG_INFER_SCHEMA,
    FLAG_ROW_GROUP_ROWS,
    FLAG_STRINGS_AS_BINARY,
    FLAG_BINARY_AS_STRINGS,
    FLAG_INT96_NANOS,
    FLAG_INT96_MICROS,
    FLAG_CALENDAR,
    FLAG_KEY_FILE,
    FLAG_AAD_PREFIX,
    FLAG_ALLOW_PLAINTEXT,
    FLAG_THREADS,
    FLAG_BATCH_ROWS,
    FLAG_MAX_FOOTER_BYTES,
    FLAG_MAX_PAGE_BYTES,
    FLAG_MAX_MEMORY_BYTES,
    FLAG_MAX_DEPTH,
    FLAG_MAX_FINDINGS,
    FLAG_MAX_RETRIES,
    FLAG_RETRY_DELAY,
    FLAG_CONNECT_TIMEOUT,
    FLAG_STALL_TIMEOUT,
    FLAG_READ_AHEAD,
    FLAG_MAX_REQUESTS,
    FLAG_MAX_SPOOL_BYTES,
    FLAG_REGION,
    FLAG_ENDPOINT,
    FLAG_PROFILE,
    FLAG_ANONYMOUS,
    FLAG_PATH_STYLE,
    FLAG_CA_FILE,
    FLAG_HELP,
    FLAG_COUNT,
} flag_id;

typedef enum flag_value {
    VALUE_ON,      /* takes none, and sets 1 */
    VALUE_OFF,     /* takes none, and sets 0 */
    VALUE_NUMBER,  /* whole and not negative */
    VALUE_SIZE,    /* likewise, with K, M, G or T for powers of 1024 */
    VALUE_SECONDS, /* may have a fraction; sets milliseconds */
    VALUE_CHOICE,  /* one of the words of `placeholder`; sets its index */
    VALUE_TEXT,    /* this and all that follow keep the text as it is */
    VALUE_INPUT,   /* the path of a file that is read */
    VALUE_OUTPUT,  /* the path of a file that is written, which may be no input and no other output */
} flag_value;

typedef struct flag {
    const char *name, *placeholder, *help;
    const char *section; /* of the help */
    int commands;
    flag_value value;
    int32_t scan_option, remote_option; /* what it sets, if anything */
} flag;

extern const flag flags[FLAG_COUNT];

#endif
