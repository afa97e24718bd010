# `make` builds the libraries and the tool into $(BUILD); `make test` runs the tests. Each file in mk/ adds one part.
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
OBJCOPY ?= objcopy

VERSION := $(shell sed -n 's/^\#define CREAK_VERSION "\(.*\)"/\1/p' include/creak/base.h)
SONAME := libcreak.so.1

# Optional parts are built where their package is installed. WITH_LZ4=0, for one, leaves a part out.
have = $(shell $(PKG_CONFIG) --exists $(1) && echo 1 || echo 0)
ifndef WITH_LZ4
WITH_LZ4 := $(call have,liblz4)
endif
ifndef WITH_BROTLI
WITH_BROTLI := $(call have,libbrotlidec)
endif
ifndef WITH_CRYPTO
WITH_CRYPTO := $(call have,libcrypto)
endif

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla -Wundef \
    -Wno-missing-field-initializers
# Intel's cores from Skylake to Comet Lake do not cache decoded jumps that touch a 32-byte boundary (erratum SKX102),
# which slows Snappy by an eighth. GCC and Clang spell the remedy differently, and only for x86.
accepted = $(shell $(CC) -Werror $(1) -c -x c /dev/null -o /dev/null 2>/dev/null && echo $(1))
GCC_PADDING := -Wa,-mbranches-within-32B-boundaries
JUMP_PADDING := $(or $(call accepted,-mbranches-within-32B-boundaries),$(call accepted,$(GCC_PADDING)))
# ALP is defined by two separately rounded multiplications, hence no contraction.
BASE_CFLAGS = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iinclude -pthread -fPIC -fvisibility=hidden \
    -ffp-contract=off $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
CORE_CFLAGS = -Isrc -DCREAK_WITH_LZ4=$(WITH_LZ4) -DCREAK_WITH_BROTLI=$(WITH_BROTLI) -DCREAK_WITH_CRYPTO=$(WITH_CRYPTO)
CORE_LIBS = -lzstd -lsnappy -lisal $(if $(filter 1,$(WITH_LZ4)),-llz4) $(if $(filter 1,$(WITH_BROTLI)),-lbrotlidec) \
    $(if $(filter 1,$(WITH_CRYPTO)),-ldl) -lm
COMPILE = $(CC) $(BASE_CFLAGS) $(WARNINGS) $(if $(WERROR),-Werror) $(JUMP_PADDING) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) -pthread $(if $(SANITIZE),-fsanitize=$(SANITIZE)) $(CFLAGS) $(LDFLAGS)

CORE_SOURCES := $(filter-out src/cli/% src/remote/%,$(sort $(wildcard src/*/*.c src/*/*/*.c)))
CORE_OBJECTS := $(CORE_SOURCES:%.c=$(BUILD)/obj/%.o)

.PHONY: all library clean generated FORCE
.DELETE_ON_ERROR:
.SECONDARY:
all: library
library: $(BUILD)/libcreak.so $(BUILD)/libcreak.a

# Objects depend on this file, which changes whenever the flags or any WITH_ switch do.
FLAGS_STAMP := $(BUILD)/flags
flags = $(COMPILE) $(foreach name,$(sort $(filter WITH_%,$(.VARIABLES))),$(name)=$($(name)))
$(FLAGS_STAMP): FORCE
	@mkdir -p $(@D)
	@echo '$(flags)' | cmp -s - $@ || echo '$(flags)' > $@

$(CORE_OBJECTS): $(BUILD)/obj/%.o: %.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	$(COMPILE) $(CORE_CFLAGS) -c $< -o $@

$(BUILD)/libcreak.so.$(VERSION): $(CORE_OBJECTS) src/libcreak.map
	$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,--version-script,src/libcreak.map $(CORE_OBJECTS) $(CORE_LIBS) -o $@

$(BUILD)/libcreak.so: $(BUILD)/libcreak.so.$(VERSION)
	ln -sf $(<F) $(BUILD)/$(SONAME)
	ln -sf $(<F) $@

# One object with its inner names made local, so that they cannot clash with a program's own.
$(BUILD)/libcreak.a: $(CORE_OBJECTS)
	$(CC) -r -nostdlib $^ -o $(BUILD)/obj/creak.o
	$(OBJCOPY) --localize-hidden $(BUILD)/obj/creak.o
	$(AR) rcs $@ $(BUILD)/obj/creak.o

generated:
	scripts/generate-reasons header > include/creak/reasons.h
	scripts/generate-reasons docs > docs/errors.md.new && mv docs/errors.md.new docs/errors.md
	scripts/generate-writers > docs/writers.md.new && mv docs/writers.md.new docs/writers.md
	for page in docs/tool.md docs/creak.1; do scripts/generate-flags $$page > $$page.new && mv $$page.new $$page; done

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard mk/*.mk))
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
