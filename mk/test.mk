# Each test/FOLDER/test_NAME.c is a cmocka program, and each test/FOLDER/test_NAME.sh a script. All run from the root,
# with BUILD set. `make test-FOLDER` runs one folder, and `make test-FOLDER/test_NAME` one test.
# A part leaves out tests that it cannot build by adding their names to SKIPPED_TESTS, and may add to TEST_LIBS.
TEST_PROGRAMS := $(patsubst test/%.c,%,$(sort $(wildcard test/*/test_*.c test/*/*/test_*.c)))
TEST_SCRIPTS := $(patsubst test/%.sh,%,$(sort $(wildcard test/*/test_*.sh)))
TESTS = $(filter-out $(SKIPPED_TESTS),$(TEST_PROGRAMS) $(TEST_SCRIPTS))
folders_of = $(filter-out .,$(patsubst %/,%,$(dir $(1))))
TEST_FOLDERS := $(call folders_of,$(TEST_PROGRAMS) $(TEST_SCRIPTS))
TEST_FOLDERS := $(sort $(TEST_FOLDERS) $(call folders_of,$(TEST_FOLDERS)))
SUPPORT_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard test/support/*.c)))
REASON_LOG := $(abspath $(BUILD))/provoked-reasons
TEST_ENV = BUILD=$(BUILD) CREAK_REASON_LOG=$(REASON_LOG)

$(BUILD)/obj/test/%.o: test/%.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	$(COMPILE) $(CORE_CFLAGS) -DCREAK_WITH_CURL=$(WITH_CURL) -Itest -Wno-conversion -Wno-error $(TEST_CFLAGS) -c $< -o $@

# A test's own code takes longer to optimise than to run.
$(TEST_PROGRAMS:%=$(BUILD)/obj/test/%.o): TEST_CFLAGS := -O0

# Tests see the library's inner names, and link only the objects that they use.
$(BUILD)/obj/inner.a: $(CORE_OBJECTS) $(SUPPORT_OBJECTS)
	@rm -f $@
	@$(AR) qcsT $@ $^

$(TEST_PROGRAMS:%=$(BUILD)/test/%): $(BUILD)/test/%: $(BUILD)/obj/test/%.o $(BUILD)/obj/inner.a
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(BUILD)/obj/inner.a $(TEST_LIBS) $(CORE_LIBS) -lcmocka -o $@

.PHONY: test $(addprefix test-,$(TEST_FOLDERS) $(TEST_PROGRAMS) $(TEST_SCRIPTS))
$(TEST_PROGRAMS:%=test-%): test-%: $(BUILD)/test/%
	$(TEST_ENV) $(EMULATOR) $<

$(TEST_SCRIPTS:%=test-%): test-%: test/%.sh all
	$(TEST_ENV) sh $<

.SECONDEXPANSION:
$(TEST_FOLDERS:%=test-%): test-%: $$(addprefix test-,$$(call tests_in,$$*))
tests_in = $(filter $(1)/%,$(TESTS))

test: all
	@rm -f $(REASON_LOG)
	@$(MAKE) --no-print-directory --output-sync=target $(TESTS:%=test-%)
	@scripts/check-provoked $(REASON_LOG) $(UNPROVOKABLE_REASONS)
	@echo "All $(words $(TESTS)) test programs passed.$(if $(SKIPPED_TESTS), Skipped: $(SKIPPED_TESTS).)"
