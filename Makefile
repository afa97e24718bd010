# `make` builds the libraries and the tool into $(BUILD); `make test` runs the tests. Each file in mk/ adds one part.
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

VERSION := $(shell sed -n 's/^\#define CREAK_VERSION "\(.*\)"/\1/p' include/creak/base.h)
ABI := 1
include mk/system.mk
SONAME := $(call library_name,libcreak,$(ABI))
LIBCREAK := $(BUILD)/$(call library_name,libcreak)

# CMakeLists.txt reads these lines too. ALP is defined by two separately rounded multiplications, hence no contraction.
REQUIRED_CFLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -pthread -fPIC -fvisibility=hidden -ffp-contract=off
REQUIRED_LIBS := -lzstd -lsnappy -lisal -lm
OPTIONAL_PARTS := LZ4 BROTLI CRYPTO
LZ4_PACKAGE := liblz4
LZ4_LIBS := -llz4
BROTLI_PACKAGE := libbrotlidec
BROTLI_LIBS := -lbrotlidec
CRYPTO_PACKAGE := libcrypto
CRYPTO_LIBS := -ldl

# Optional parts are built where their package is installed. WITH_LZ4=0, for one, leaves a part out.
have = $(shell $(PKG_CONFIG) --exists $(1) && echo 1 || echo 0)
$(foreach part,$(OPTIONAL_PARTS),$(if $(WITH_$(part)),,$(eval WITH_$(part) := $(call have,$($(part)_PACKAGE)))))

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla -Wundef \
    -Wno-missing-field-initializers
# Intel's cores from Skylake to Comet Lake do not cache decoded jumps that touch a 32-byte boundary (erratum SKX102),
# which slows Snappy by an eighth. GCC and Clang spell the remedy differently, and only for x86.
accepted = $(shell $(CC) -Werror $(1) -c -x c /dev/null -o /dev/null 2>/dev/null && echo $(1))
GCC_PADDING := -Wa,-mbranches-within-32B-boundaries
JUMP_PADDING := $(or $(call accepted,-mbranches-within-32B-boundaries),$(call accepted,$(GCC_PADDING)))
BASE_CFLAGS = $(REQUIRED_CFLAGS) $(SYSTEM_CFLAGS) -Iinclude \
    $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
CORE_CFLAGS = -Isrc $(foreach part,$(OPTIONAL_PARTS),-DCREAK_WITH_$(part)=$(WITH_$(part)))
CORE_LIBS = $(REQUIRED_LIBS) $(foreach part,$(OPTIONAL_PARTS),$(if $(filter 1,$(WITH_$(part))),$($(part)_LIBS)))
COMPILE = $(CC) $(BASE_CFLAGS) $(WARNINGS) $(if $(WERROR),-Werror) $(JUMP_PADDING) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) -pthread $(if $(SANITIZE),-fsanitize=$(SANITIZE)) $(CFLAGS) $(SYSTEM_LDFLAGS) $(LDFLAGS)

CORE_SOURCES := $(filter-out src/cli/% src/remote/%,$(sort $(wildcard src/*/*.c src/*/*/*.c)))
CORE_OBJECTS := $(CORE_SOURCES:%.c=$(BUILD)/obj/%.o)

.PHONY: all library shared objects clean generated FORCE
.DELETE_ON_ERROR:
.SECONDARY:
all: library
library: shared $(BUILD)/libcreak.a
shared: $(LIBCREAK)
objects: $(CORE_OBJECTS)

# Objects depend on this file, which changes whenever the flags or any WITH_ switch do.
FLAGS_STAMP := $(BUILD)/flags
flags = $(COMPILE) $(foreach name,$(sort $(filter WITH_%,$(.VARIABLES))),$(name)=$($(name)))
$(FLAGS_STAMP): FORCE
	@mkdir -p $(@D)
	@echo '$(flags)' | cmp -s - $@ || echo '$(flags)' > $@

$(CORE_OBJECTS): $(BUILD)/obj/%.o: %.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	$(COMPILE) $(CORE_CFLAGS) -c $< -o $@

$(BUILD)/$(call library_name,libcreak,$(VERSION)): $(CORE_OBJECTS) src/libcreak.map
	$(LINK) $(call shared_flags,libcreak) $(CORE_OBJECTS) $(CORE_LIBS) -o $@

$(BUILD)/$(call library_name,%): $(BUILD)/$(call library_name,%,$(VERSION))
	ln -sf $(<F) $(BUILD)/$(call library_name,$*,$(ABI))
	ln -sf $(<F) $@

# One object with its inner names made local, so that they cannot clash with a program's own.
$(BUILD)/libcreak.a: $(CORE_OBJECTS)
	$(CC) -r -nostdlib $^ -o $(BUILD)/obj/creak.o
	$(call localize,$(BUILD)/obj/creak.o)
	$(AR) rcs $@ $(BUILD)/obj/creak.o

generated:
	scripts/generate-reasons header > include/creak/reasons.h
	scripts/generate-reasons docs > docs/errors.md.new && mv docs/errors.md.new docs/errors.md
	scripts/generate-writers > docs/writers.md.new && mv docs/writers.md.new docs/writers.md
	for page in docs/tool.md docs/creak.1; do scripts/generate-flags $$page > $$page.new && mv $$page.new $$page; done

clean:
	rm -rf $(BUILD)

include $(filter-out mk/system.mk,$(sort $(wildcard mk/*.mk)))
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
