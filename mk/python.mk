# The Python package's extension module. It keeps to the limited API, so one build serves every Python from 3.11. It is
# built where $(PYTHON) is that new, has its headers and a GIL, without which there is no limited API.
# WITH_PYTHON=0 leaves it out.
PYTHON ?= python3
PYTHON_INCLUDE := $(shell $(PYTHON) -c 'import sys, sysconfig; \
    sys.version_info < (3, 11) or "t" in sys.abiflags or print(sysconfig.get_path("include"))' 2>/dev/null)
ifndef WITH_PYTHON
WITH_PYTHON := $(shell test -f '$(PYTHON_INCLUDE)/Python.h' && echo 1 || echo 0)
endif

# The package finds this folder in a checkout, and a wheel carries the same files.
NATIVE := $(BUILD)/python
NATIVE_LIBRARIES = _native.abi3.so $(SONAME) $(if $(filter 1,$(WITH_CURL)),$(REMOTE_SONAME))
NATIVE_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard python/native/*.c)))
NATIVE_CFLAGS = -isystem '$(PYTHON_INCLUDE)' -I$(NATIVE) -DREMOTE_SONAME='"$(REMOTE_SONAME)"'
LIBCREAK_BESIDE := -L$(BUILD) -lcreak -Wl,-rpath,'$(ORIGIN)'

.PHONY: python python-flags python-test python-files
ifeq ($(WITH_PYTHON),1)
all: python
python: $(NATIVE)/_native.abi3.so $(NATIVE)/$(SONAME) $(NATIVE)/creak
else
python:
	@echo "The Python package needs the headers of Python 3.11 or later: install python3-dev, or set PYTHON" >&2; exit 1
endif

$(NATIVE)/constants.def: $(wildcard include/creak/*.h)
	@mkdir -p $(@D)
	sed -nE 's/^#define CREAK_([A-Z0-9_]+) +\(?-?[0-9].*/CONSTANT(\1)/p' $^ > $@

$(NATIVE_OBJECTS): $(BUILD)/obj/%.o: %.c $(FLAGS_STAMP) | $(NATIVE)/constants.def
	@mkdir -p $(@D)
	$(COMPILE) $(NATIVE_CFLAGS) -c $< -o $@

$(NATIVE)/_native.abi3.so: $(NATIVE_OBJECTS) $(LIBCREAK)
	$(LINK) -shared $(ALLOW_UNDEFINED) $(NATIVE_OBJECTS) $(LIBCREAK_BESIDE) -ldl -o $@

$(NATIVE)/$(SONAME) $(NATIVE)/creak: | $(LIBCREAK) $(BUILD)/creak $(NATIVE)/constants.def
	ln -sf ../$(@F) $@

# For scripts/tidy.
python-flags: $(NATIVE)/constants.def
	@echo $(NATIVE_CFLAGS)

python-test: python
	scripts/python-env pytest

# Puts what a wheel carries into the folder PYTHON_FILES. Its tool shares the library, and so holds no second copy.
python-files: python
	for name in $(NATIVE_LIBRARIES); do $(call strip_copy,$(NATIVE)/$$name,"$(PYTHON_FILES)/$$name") || exit; done
	$(LINK) -Wl,-S $(TOOL_OBJECTS) -ldl $(LIBCREAK_BESIDE) -o "$(PYTHON_FILES)/creak"

# Only creak.verify_table gives it, which python/tests provoke.
UNPROVOKABLE_REASONS += table-invalid
