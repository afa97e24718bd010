/* The reasons, each under its advice. docs/errors.md explains them. Generated from src/errors/reasons.def. */
#ifndef CREAK_REASONS_H
#define CREAK_REASONS_H

/* Fix the call; the message names the argument. */
#define CREAK_REASON_BAD_ARGUMENT 201
/* Take the name from the schema, and double-quote a part that contains a dot. */
#define CREAK_REASON_UNKNOWN_COLUMN 202
/* Select the column before opening the reader. */
#define CREAK_REASON_COLUMN_NOT_PROJECTED 203
/* Use the getter or the literal that fits the column's type. */
#define CREAK_REASON_WRONG_TYPE 204
/* Ask whether the value is null first. */
#define CREAK_REASON_NULL_VALUE 205
/* Keep the index under the count that the message gives. */
#define CREAK_REASON_INDEX_OUT_OF_RANGE 206
/* Call next first. */
#define CREAK_REASON_BEFORE_FIRST 207
/* Stop when next returns false. */
#define CREAK_REASON_PAST_LAST 208
/* Use a typed getter. */
#define CREAK_REASON_NOT_NESTED 209
/* Look at the tag first. */
#define CREAK_REASON_VARIANT_WRONG_TAG 210
/* Make it set its result or return an error. */
#define CREAK_REASON_METADATA_SOURCE_EMPTY 211
/* Build readers first, or open the file again. */
#define CREAK_REASON_FILE_CLOSED 212
/* Correct it at the position that the message gives. */
#define CREAK_REASON_FILTER_SYNTAX 213
/* Add a file, or a folder that contains files. */
#define CREAK_REASON_NO_FILES 214
/* Correct what the message names. */
#define CREAK_REASON_BAD_URL 215
/* Enter the column, or get the Variant, again after each call of next. */
#define CREAK_REASON_STALE_HANDLE 216
/* Choose another path, or remove the file first. */
#define CREAK_REASON_OUTPUT_REFUSED 217
/* Restore the baseline, or save a new one from files that you trust. */
#define CREAK_REASON_BASELINE_INVALID 218
/* Write IS NULL or IS NOT NULL. */
#define CREAK_REASON_COMPARED_WITH_NULL 219
/* Correct the line that the message gives. */
#define CREAK_REASON_KEY_FILE_INVALID 220
/* Read all columns and take them by position, or rewrite the file with distinct names. */
#define CREAK_REASON_AMBIGUOUS_COLUMN 221
/* Give each column a name and a type, as in: id BIGINT, name STRING, tags ARRAY<STRING>. */
#define CREAK_REASON_SCHEMA_SYNTAX 222
/* Check that it exists and may be read, then retry. */
#define CREAK_REASON_OPEN_FAILED 301
/* Retry; if it persists, check the device or service. */
#define CREAK_REASON_READ_FAILED 302
/* Retry. The file is not known to be damaged. */
#define CREAK_REASON_SHORT_READ 303
/* Retry once its writer is done. */
#define CREAK_REASON_FILE_CHANGED 304
/* Free some memory, or read fewer columns at once, and retry. */
#define CREAK_REASON_OUT_OF_MEMORY 305
/* The message gives the status, the store's own code, and what may help. */
#define CREAK_REASON_REMOTE_FAILED 306
/* Check the folder, its permissions and the free space. */
#define CREAK_REASON_WRITE_FAILED 307
/* Clear the flag, and start again. */
#define CREAK_REASON_INTERRUPTED 308
/* Evict the footer and reopen. */
#define CREAK_REASON_STALE_IDENTITY 401
/* Evict the footer and reopen. */
#define CREAK_REASON_STALE_TRAILER 402
/* Find out why its writer stopped, and write it again. */
#define CREAK_REASON_FILE_EMPTY 501
/* Copy or write it again. */
#define CREAK_REASON_FILE_TRUNCATED 502
/* Fetch or unwrap the real file. */
#define CREAK_REASON_NOT_PARQUET 503
/* Copy the original again, in binary mode. */
#define CREAK_REASON_FILE_MANGLED 504
/* Split them at the offset given, and read them as separate files. */
#define CREAK_REASON_FILES_CONCATENATED 505
/* Restore the file. */
#define CREAK_REASON_BAD_MAGIC 506
/* Restore the file. */
#define CREAK_REASON_FOOTER_INVALID 507
/* Restore the file, or report the fault to its writer. */
#define CREAK_REASON_SCHEMA_INVALID 508
/* Restore the file, or salvage the other columns. */
#define CREAK_REASON_CHUNK_INVALID 509
/* Restore the file, or salvage the other row groups. */
#define CREAK_REASON_CHUNK_OUT_OF_BOUNDS 510
/* Restore the file, or salvage the other row groups. */
#define CREAK_REASON_CHUNK_OVERLAP 511
/* Restore or rewrite the file. */
#define CREAK_REASON_DICTIONARY_MISPLACED 512
/* Copy the file again, or salvage the other pages. If the source has the same bytes, its writer lost its position. */
#define CREAK_REASON_OFFSETS_SHIFTED 513
/* Restore the file, or salvage the other rows. */
#define CREAK_REASON_VALUE_COUNT_MISMATCH 514
/* Restore the file, or salvage the other rows. */
#define CREAK_REASON_ROW_COUNT_MISMATCH 515
/* Restore the file, or salvage the other pages. */
#define CREAK_REASON_PAGE_HEADER_INVALID 516
/* Restore the file, or salvage the other pages. */
#define CREAK_REASON_PAGE_OUT_OF_BOUNDS 517
/* Restore the file, or salvage the other pages. */
#define CREAK_REASON_CRC_MISMATCH 518
/* Restore the file, or salvage the other pages. */
#define CREAK_REASON_DECOMPRESSION_FAILED 519
/* Restore the file, or report the fault to its writer. */
#define CREAK_REASON_ENCODING_INVALID 520
/* Restore the file, or salvage the other pages. */
#define CREAK_REASON_DICTIONARY_MISSING 521
/* Restore the file, or salvage the other pages. */
#define CREAK_REASON_DICTIONARY_INDEX_INVALID 522
/* Restore the file, or salvage the other pages. */
#define CREAK_REASON_LEVELS_INVALID 523
/* Restore the file, or salvage the other pages. */
#define CREAK_REASON_VALUES_INVALID 524
/* Restore the file, or report the fault to its writer. */
#define CREAK_REASON_VALUE_OUT_OF_RANGE 525
/* Read strings as binary, or rewrite the file. */
#define CREAK_REASON_UTF8_INVALID 526
/* Restore the file, or read each of them alone. */
#define CREAK_REASON_NESTING_MISMATCH 527
/* Read its keys and values as separate columns, or rewrite the file. */
#define CREAK_REASON_MAP_KEY_NULL 528
/* Turn pruning off, and rewrite the file. */
#define CREAK_REASON_PAGE_INDEX_INVALID 529
/* Restore the file, or read the stored struct as batches. */
#define CREAK_REASON_VARIANT_INVALID 530
/* Rewrite the file, or select the group's parts by path. */
#define CREAK_REASON_VARIANT_SCHEMA_INVALID 531
/* Turn pruning off in every reader, and rewrite the file. */
#define CREAK_REASON_STATISTICS_MISMATCH 532
/* Turn pruning off in every reader, and rewrite the file. */
#define CREAK_REASON_BLOOM_FILTER_INVALID 533
/* Rewrite the file; engines that trust the order give wrong results. */
#define CREAK_REASON_SORT_ORDER_MISMATCH 534
/* Without a CRC the values may be damaged, so compare them with their source. Otherwise rewrite the file. */
#define CREAK_REASON_NULL_COUNT_MISMATCH 535
/* Rewrite the file for readers that count rows from the footer. */
#define CREAK_REASON_TOTAL_ROWS_MISMATCH 536
/* Nothing, unless you expect the file to have no such bytes. */
#define CREAK_REASON_UNEXPLAINED_BYTES 537
/* Nothing; you may want to report it to the writer's authors. */
#define CREAK_REASON_BOOKKEEPING_MISMATCH 538
/* Nothing, unless a stricter reader must read the file. */
#define CREAK_REASON_WRITER_ODDITY 539
/* Restore the file, or salvage the other chunks under the same baseline. */
#define CREAK_REASON_BASELINE_MISMATCH 540
/* Restore the file. If it was removed on purpose, have the baseline forget it. */
#define CREAK_REASON_FILE_MISSING 541
/* If it was rewritten on purpose, have the baseline forget it. Otherwise restore it. */
#define CREAK_REASON_FILE_REWRITTEN 542
/* Check the values: either they are damaged, or their writer overflowed or declared too few digits. */
#define CREAK_REASON_PRECISION_EXCEEDED 543
/* Read all columns and take them by position, as in CSV or Arrow, or rewrite the file with distinct names. */
#define CREAK_REASON_DUPLICATE_NAME 544
/* Restore the file, or salvage the other pages. The key is right. */
#define CREAK_REASON_AUTHENTICATION_FAILED 545
/* Restore the file. If some files are meant to be plain, allow plaintext. */
#define CREAK_REASON_NOT_ENCRYPTED 546
/* Restore the file, or salvage the other pages. */
#define CREAK_REASON_PAGE_ZEROED 547
/* Give the number of rows in a row group, if the writer used a fixed number; the first rows shown may tell it. */
#define CREAK_REASON_LAYOUT_AMBIGUOUS 550
/* Restore the file; the row groups before and after are kept. */
#define CREAK_REASON_PAGES_UNPLACED 551
/* Nothing; save the rows with `creak repair`. */
#define CREAK_REASON_SCHEMA_FROM_FOOTER 552
/* Make sure that it belongs to the same table, since pages carry no column names. */
#define CREAK_REASON_SCHEMA_FROM_FILE 553
/* Make sure that they belong to the same table, since pages carry no column names. */
#define CREAK_REASON_SCHEMA_FROM_NEIGHBOURS 554
/* Correct the typed schema, or take the schema from a file of the same table, by the same writer. */
#define CREAK_REASON_SCHEMA_DOES_NOT_FIT 555
/* Restore the file, or go back to an earlier version of the table. */
#define CREAK_REASON_TABLE_INVALID 556
/* Make sure that they are in the file's order, since pages carry no column names. */
#define CREAK_REASON_SCHEMA_TYPED 557
/* Look at the values: dates, times and decimals are plain numbers until their types are typed. */
#define CREAK_REASON_SCHEMA_INFERRED 558
/* Type the columns, or name a file of the same table. */
#define CREAK_REASON_SCHEMA_NOT_INFERRED 559
/* Read the files as a union, or leave out the column or the file. */
#define CREAK_REASON_COLUMN_MISSING 601
/* Read the files as a union if the message offers that. Otherwise leave out the column or the file. */
#define CREAK_REASON_COLUMN_DIFFERS 602
/* Restore or rewrite the file. */
#define CREAK_REASON_CHUNK_SCHEMA_MISMATCH 603
/* Leave out the column, or rewrite the file. */
#define CREAK_REASON_FIXED_WIDTH_INVALID 604
/* Leave out the column, or choose another format. */
#define CREAK_REASON_AVRO_LIST_WITHOUT_ELEMENT 605
/* Leave out the column, or choose another format. */
#define CREAK_REASON_AVRO_MAP_WITHOUT_KEY 606
/* Read the files as a union, or select the columns that you need. */
#define CREAK_REASON_COLUMN_LEFT_OUT 607
/* Give the key that the message names, or select only unencrypted columns. */
#define CREAK_REASON_ENCRYPTED 701
/* Try a later release. */
#define CREAK_REASON_VERSION_UNSUPPORTED 702
/* Leave out the column, or try a later release. */
#define CREAK_REASON_ENCODING_UNSUPPORTED 703
/* Leave out the column, or rewrite the file with another codec. */
#define CREAK_REASON_CODEC_UNSUPPORTED 704
/* Install the package that the message names, and build again. */
#define CREAK_REASON_CODEC_NOT_BUILT 705
/* Install the package that the message names, and build again. */
#define CREAK_REASON_FEATURE_NOT_BUILT 706
/* Leave out the column, or try a later release. */
#define CREAK_REASON_TYPE_UNSUPPORTED 707
/* Read the file that the message names. */
#define CREAK_REASON_EXTERNAL_CHUNK 708
/* Leave out the column, or rewrite it as a list. */
#define CREAK_REASON_VARIANT_REPEATED 709
/* Write the file with page checksums, or do not require them. */
#define CREAK_REASON_CRC_ABSENT 710
/* Raise the limit with the option that the message names. */
#define CREAK_REASON_LIMIT_EXCEEDED 711
/* Leave out the column, or ask for string views. */
#define CREAK_REASON_ROW_TOO_LARGE 712
/* Read it in microseconds, if finer digits may be dropped. */
#define CREAK_REASON_TIMESTAMP_OVERFLOW 713
/* Ask for nanoseconds if they matter. */
#define CREAK_REASON_NANOSECONDS_DROPPED 714
/* Leave out the column, or choose another format. */
#define CREAK_REASON_AVRO_SCHEMA_UNSUPPORTED 715
/* Get the table's live files from its own library, or read it with that library. */
#define CREAK_REASON_TABLE_FOLDER 716
/* Nothing, if the file is new. Otherwise put it in the folder that it had when the baseline was saved. */
#define CREAK_REASON_NOT_IN_BASELINE 717
/* Choose a calendar, or have Spark 3.1 or later rewrite the file with its rebase modes set to CORRECTED. */
#define CREAK_REASON_JULIAN_CALENDAR 718
/* Convert the values yourself, or try a later release. */
#define CREAK_REASON_ANNOTATION_IGNORED 719
/* Check the key, and any AAD prefix. If both are known to be right, the file is damaged: restore it. */
#define CREAK_REASON_KEY_WRONG 720
/* Give the footer's key, unless a changed footer is of no concern. */
#define CREAK_REASON_SIGNATURE_UNCHECKED 721
/* Readers that use the key go by the Parquet schema alone; write it anew if they need it. */
#define CREAK_REASON_KEY_DROPPED 722
/* Do as the message says, if the output is to take the source's place. */
#define CREAK_REASON_DESCRIBED_ELSEWHERE 723

#endif
