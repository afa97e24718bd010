# What `inspect` prints as text. The facts themselves are tested in test/inspect.
. test/cli/common.sh

run 0 inspect tool/annotated.parquet
holds out <<'END'
tool/annotated.parquet: 2 rows, 1 row group, 4 columns, 1153 bytes (footer 720)
Format version 2, written by parquet-cpp-arrow version 25.0.0

  field   repetition  type                     logical type
  ------  ----------  -----------------------  ------------
  day     optional    INT32                    DATE
  price   optional    FIXED_LEN_BYTE_ARRAY     DECIMAL(9,2)
  digest  optional    FIXED_LEN_BYTE_ARRAY(2)
  note    optional    BYTE_ARRAY               STRING

  property  value
  --------  ------------------------------------------------------------
  origin    mill\x1b[1m
  long      ring ring ring ring ring ring ring ring ring ring ring ri...

Row group 0: 2 rows from row 0, 421 bytes, sorted by day DESC,price
  column  codec  offset  size  uncompressed  values  nulls  min         max                              encodings                 notes
  ------  -----  ------  ----  ------------  ------  -----  ----------  -------------------------------  ------------------------  -----
  day     ZSTD        4    88            79       2      0  2024-02-29  2024-03-01                       PLAIN,RLE,RLE_DICTIONARY
  price   ZSTD       92    88            79       2      0  -1.50       20.25                            PLAIN,RLE,RLE_DICTIONARY
  digest  ZSTD      180    66            57       2      1  0x0001      0x0001                           PLAIN,RLE,RLE_DICTIONARY
  note    ZSTD      246   179           250       2      0  short       木木木木木木木木木木木木木木...  PLAIN,RLE,RLE_DICTIONARY
END

run 0 inspect --pages --columns category,stops --row-groups 1 sound/trips.parquet
sed -n '/^  stops  /,$p' out >tail
holds tail <<'END'
  stops      optional    list        LIST
    element  optional    BYTE_ARRAY  STRING

Row group 1: 20 rows from row 20, 1208 bytes

  category: codec UNCOMPRESSED, offset 1350, size 119, uncompressed 119, values 20, nulls 0, min bike, max tram, encodings PLAIN,RLE,RLE_DICTIONARY; column index, offset index
          page  type             encoding        offset  size  uncompressed  values  rows  crc       min   max
    ----------  ---------------  --------------  ------  ----  ------------  ------  ----  --------  ----  ----
    dictionary  DICTIONARY_PAGE  PLAIN             1350    40            40       5        40b232f8
             0  DATA_PAGE        RLE_DICTIONARY    1410     6             6      10    10  116b19a   bike  tram
             1  DATA_PAGE        RLE_DICTIONARY    1438     8             8      10    10  a3ec25c9  bike  tram

  stops.list.element: codec UNCOMPRESSED, offset 2002, size 346, uncompressed 346, values 29, nulls 4, min airport, max station, encodings RLE,PLAIN; column index, offset index
    page  type       encoding  offset  size  uncompressed  values  rows  crc       min      max
    ----  ---------  --------  ------  ----  ------------  ------  ----  --------  -------  -------
       0  DATA_PAGE  PLAIN       2002   140           140      15    10  f7340fcb  airport  station
       1  DATA_PAGE  PLAIN       2167   156           156      14    10  b297efa9  airport  station
END

run 5 inspect --pages corrupt/cut-inside-a-page.parquet sound/no-rows.parquet
sed '/^--/,/^$/d' out | head -n 6 >head
holds head <<'END'
corrupt/cut-inside-a-page.parquet: 700 bytes

          page  type             encoding        offset  size  uncompressed  values  rows  crc       min  max
    ----------  ---------------  --------------  ------  ----  ------------  ------  ----  --------  ---  ---
                DATA_PAGE        PLAIN                4    48            48       6        4b86cdff
                DATA_PAGE        PLAIN               75    48            48       6        76b4eb4e
END
has out 'sound/no-rows.parquet: 0 rows'
has err '(read-invalid, file-truncated)'

run 0 inspect corrupt/chunk-in-another-file.parquet
has out '  stored in '
run 6 inspect --json corrupt/row-group-lacks-a-chunk.parquet missing
[ "$(wc -l <out)" = 2 ] || fail 'not a line for each file'
has out '"reason": "open-failed"'
is err
mkdir empty
run 2 inspect empty sound/trips.parquet
has out 'sound/trips.parquet: 60 rows'
is err "error: [empty] The folder has no file, apart from any whose name starts with '_' or '.' (caller-misuse, no-files)"
echo 'inspect is checked.'
