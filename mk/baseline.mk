$(BUILD)/test/baseline/test_failures: $(BUILD)/obj/test/harness/inject.o
$(BUILD)/test/baseline/test_failures: TEST_LIBS += $(INJECTED:%=-Wl,--wrap=%)
