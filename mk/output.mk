$(BUILD)/test/output/test_output: $(BUILD)/obj/test/harness/inject.o
$(BUILD)/test/output/test_output: TEST_LIBS += $(INJECTED:%=-Wl,--wrap=%) -Wl,--wrap=access
