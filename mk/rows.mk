# These tests fail allocations as the sweeps of mk/testdata.mk do.
$(BUILD)/test/rows/test_no_memory $(BUILD)/test/rows/test_print: $(BUILD)/obj/test/harness/inject.o
$(BUILD)/test/rows/test_no_memory $(BUILD)/test/rows/test_print: TEST_LIBS += $(INJECTED:%=-Wl,--wrap=%)
