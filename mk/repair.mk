# This test fails each allocation and each write in turn.
$(BUILD)/test/repair/test_failures: $(BUILD)/obj/test/harness/inject.o
$(BUILD)/test/repair/test_failures: TEST_LIBS += $(INJECTED:%=-Wl,--wrap=%) -Wl,--wrap=write,--wrap=fsync
