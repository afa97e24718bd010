# Writes creak's messages into the manifests of testdata/, on the lines whose code, reason and place agree.
.PHONY: record-messages
record-messages: $(BUILD)/test/harness/test_manifest
	CREAK_RECORD_MESSAGES=1 $(EMULATOR) $<

# A test that fails each allocation in turn has test/harness/inject.c between the library and all that allocates.
INJECTED := malloc calloc realloc aligned_alloc strdup strndup free newlocale pthread_create ZSTD_createDCtx \
    LZ4F_createDecompressionContext BrotliDecoderCreateInstance
INJECTING := $(patsubst %.c,$(BUILD)/%,$(shell grep -l harness/inject.h $(TEST_PROGRAMS:%=test/%.c)))
$(INJECTING): $(BUILD)/obj/test/harness/inject.o
$(INJECTING): TEST_LIBS += $(INJECTED:%=-Wl,--wrap=%)
$(BUILD)/test/harness/test_sweeps: $(BUILD)/obj/test/harness/workloads.o
$(BUILD)/test/io/test_no_memory: TEST_LIBS += -Wl,--wrap=realpath
$(BUILD)/test/io/test_output: TEST_LIBS += -Wl,--wrap=access
$(BUILD)/test/remote/test_retries: TEST_LIBS += -Wl,--wrap=curl_multi_perform
$(BUILD)/test/repair/test_failures: TEST_LIBS += -Wl,--wrap=write,--wrap=fsync

# A build without the optional codecs differs in three files, so only those are compiled again, and linked first.
BARE_OBJECTS := $(patsubst %,$(BUILD)/obj/bare/%.o,codec lz4 brotli)
$(BARE_OBJECTS): $(BUILD)/obj/bare/%.o: src/format/codec/%.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	$(COMPILE) -Isrc -DCREAK_WITH_LZ4=0 -DCREAK_WITH_BROTLI=0 -c $< -o $@
$(BUILD)/test/format/codec/test_left_out: $(BARE_OBJECTS)
$(BUILD)/test/format/codec/test_left_out: CORE_LIBS := $(filter-out -llz4 -lbrotlidec,$(CORE_LIBS))
