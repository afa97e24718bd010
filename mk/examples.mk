# `make examples` builds the programs of examples/ as a user would: on the public headers and the shared library alone.
# The C blocks of a guide in docs/ make one program too, which the tests run.
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))
GUIDE_PROGRAMS := $(BUILD)/examples/c-guide $(BUILD)/examples/variant
BUILD_EXAMPLE = $(COMPILE) $< $(LDFLAGS) -L$(BUILD) -lcreak -Wl,-rpath,'$(ORIGIN)/..' -o $@

.PHONY: examples
examples: $(EXAMPLES)

$(EXAMPLES): $(BUILD)/%: %.c $(LIBCREAK)
	@mkdir -p $(@D)
	$(BUILD_EXAMPLE)

$(GUIDE_PROGRAMS:=.c): $(BUILD)/examples/%.c: docs/%.md
	@mkdir -p $(@D)
	awk '/^```$$/ { inside = 0 } inside; /^```c$$/ { inside = 1; print "#line", NR + 1, "\"$<\"" }' $< > $@

$(GUIDE_PROGRAMS): %: %.c $(LIBCREAK)
	$(BUILD_EXAMPLE)

test-examples/test_examples: $(EXAMPLES) $(GUIDE_PROGRAMS)
