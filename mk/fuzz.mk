# `make fuzz` builds the libFuzzer targets with clang and runs each for FUZZ_SECONDS; docs/testing.md has the rest.
FUZZ_BUILD ?= $(BUILD)/fuzz
FUZZ_CC ?= clang
FUZZ_CFLAGS ?= -O1 -g1
FUZZ_SECONDS ?= 60
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out %/main.c %/remote.c %/test_replay.c,$(wildcard test/fuzz/*.c)))

$(BUILD)/test/fuzz/test_replay: $(FUZZ_OBJECTS)

$(BUILD)/fuzzer: $(BUILD)/obj/test/fuzz/main.o $(FUZZ_OBJECTS) $(BUILD)/obj/inner.a
	$(LINK) -fsanitize=fuzzer $(filter %.o,$^) $(BUILD)/obj/inner.a $(TEST_LIBS) $(CORE_LIBS) -lcmocka -o $@

.PHONY: fuzzer fuzz
fuzzer:
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC='$(FUZZ_CC)' SANITIZE=address,undefined \
	    CFLAGS='$(FUZZ_CFLAGS) -fsanitize=fuzzer-no-link' $(FUZZ_BUILD)/fuzzer

fuzz: fuzzer
	@scripts/fuzz $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ_TARGETS)
