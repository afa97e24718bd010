# The C part of the Python package. Its Python symbols bind to the interpreter that loads it.
all: $(BUILD)/libcreak-python.so

$(BUILD)/obj/python/glue.o: python/glue.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/libcreak-python.so: $(BUILD)/obj/python/glue.o
	$(LINK) -shared $^ -o $@

.PHONY: python-test
python-test: all
	scripts/python-env pytest

# Puts what a wheel carries into the folder PYTHON_LIBRARIES.
.PHONY: python-libraries
python-libraries: all
	for name in libcreak.so libcreak-python.so $(if $(filter 1,$(WITH_CURL)),libcreak-remote.so); do \
	    $(OBJCOPY) --strip-debug $(BUILD)/$$name "$(PYTHON_LIBRARIES)/$$name" || exit; done
