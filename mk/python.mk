# The C part of the Python package. Its Python symbols bind to the interpreter that loads it.
GLUE_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard python/glue/*.c)))
LIBRARIES_BESIDE := -L$(BUILD) -Wl,-rpath,'$$ORIGIN' -Wl,--no-as-needed
all: $(BUILD)/libcreak-python.so

$(GLUE_OBJECTS): $(BUILD)/obj/%.o: %.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/libcreak-python.so: $(GLUE_OBJECTS) $(BUILD)/libcreak.so
	$(LINK) -shared $(GLUE_OBJECTS) $(LIBRARIES_BESIDE) -lcreak -o $@

# A library without code, which needs libcreak-remote and libcreak. Loaded through it, the first finds the functions of
# the second, though Python puts neither among the process's global symbols.
$(BUILD)/libcreak-python-remote.so: $(BUILD)/libcreak-remote.so $(BUILD)/libcreak.so
	$(LINK) -shared $(LIBRARIES_BESIDE) -lcreak-remote -lcreak -o $@
remote: $(BUILD)/libcreak-python-remote.so

.PHONY: python-test
python-test: all
	scripts/python-env pytest

# Puts what a wheel carries into the folder PYTHON_FILES. Its tool shares the library, and so holds no second copy.
WHEEL_LIBRARIES = $(SONAME) libcreak-python.so $(if $(filter 1,$(WITH_CURL)),$(REMOTE_SONAME) libcreak-python-remote.so)
.PHONY: python-files
python-files: all
	for name in $(WHEEL_LIBRARIES); do $(OBJCOPY) --strip-debug $(BUILD)/$$name "$(PYTHON_FILES)/$$name" || exit; done
	$(LINK) -Wl,--strip-debug $(TOOL_OBJECTS) $(TOOL_LIBS) -ldl $(LIBRARIES_BESIDE) -lcreak -o "$(PYTHON_FILES)/creak"
	$(if $(filter 1,$(WITH_CRYPTO)),$(LINK) -shared -Xlinker --no-as-needed -lcrypto -o "$(PYTHON_FILES)/libcreak-crypto.so")
