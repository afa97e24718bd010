# The tool sees only include/, and is linked with the static library. It exports creak_*, which libcreak-remote needs
# when it is loaded at the first URL.
TOOL_SOURCES = $(sort $(wildcard src/cli/*.c))
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(BUILD)/obj/%.o)

.PHONY: tool
all: tool
tool: $(BUILD)/creak
objects: $(TOOL_OBJECTS)

$(TOOL_OBJECTS): $(BUILD)/obj/%.o: %.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/creak: $(TOOL_OBJECTS) $(BUILD)/libcreak.a
	$(LINK) $(EXPORT_API) $(TOOL_OBJECTS) $(BUILD)/libcreak.a $(CORE_LIBS) -ldl -o $@

$(BUILD)/test/cli/test_terminal: $(BUILD)/obj/src/cli/output.o $(BUILD)/obj/src/cli/progress.o | $(BUILD)/creak
$(BUILD)/test/cli/test_memory: $(filter-out %/main.o,$(TOOL_OBJECTS))
$(BUILD)/test/cli/test_memory: TEST_LIBS += -ldl
