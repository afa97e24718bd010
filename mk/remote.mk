# libcreak-remote reads URLs, and is built where libcurl, libcrypto, expat and Jansson are installed; WITH_CURL=0 leaves
# it out. It names no libcreak as a dependency: its calls bind to the copy that the program has, be it static or shared.
ifndef WITH_CURL
WITH_CURL := $(call have,libcurl libcrypto expat jansson)
endif

REMOTE_SONAME := $(call library_name,libcreak-remote,$(ABI))
REMOTE_LIBS := -lcurl -lcrypto -lexpat -ljansson
REMOTE_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard src/remote/*.c)))
REMOTE_TESTS := $(patsubst test/%,%,$(basename $(wildcard test/remote/test_*.c test/remote/test_*.sh)))
REMOTE_TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/remote/test_*.c))

ifeq ($(WITH_CURL),1)
.PHONY: remote
all: remote
remote: $(BUILD)/$(call library_name,libcreak-remote)
objects: $(REMOTE_OBJECTS)

$(REMOTE_OBJECTS): $(BUILD)/obj/%.o: %.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/$(call library_name,libcreak-remote,$(VERSION)): $(REMOTE_OBJECTS) src/libcreak-remote.map
	$(LINK) $(call shared_flags,libcreak-remote) $(ALLOW_UNDEFINED) $(REMOTE_OBJECTS) $(REMOTE_LIBS) -o $@

# Python makes no library's symbols global, so its copy does name libcreak. With a RUNPATH it would take libcrypto from
# the system, while libcurl took libssl from the RPATH of conda's Python.
python: $(NATIVE)/$(REMOTE_SONAME)
$(NATIVE)/$(REMOTE_SONAME): $(REMOTE_OBJECTS) $(LIBCREAK) | $(NATIVE)/constants.def
	$(LINK) -shared $(REMOTE_OBJECTS) $(LIBCREAK_BESIDE) $(RUN_PATH_FIRST) $(REMOTE_LIBS) -o $@

$(REMOTE_TEST_PROGRAMS): $(REMOTE_OBJECTS) $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard test/remote/support/*.c))
$(BUILD)/fuzzer $(BUILD)/test/fuzz/test_replay: $(REMOTE_OBJECTS) $(BUILD)/obj/test/fuzz/remote.o
$(REMOTE_TEST_PROGRAMS) $(BUILD)/fuzzer $(BUILD)/test/fuzz/test_replay: TEST_LIBS += $(REMOTE_LIBS)
$(BUILD)/test/remote/test_tls: TEST_LIBS += -lssl -lcrypto

# The test of TLS needs OpenSSL for its server, and that of a real store needs SeaweedFS's `weed` on the PATH.
SKIPPED_TESTS += $(if $(filter 1,$(call have,libssl)),,remote/test_tls)
SKIPPED_TESTS += $(if $(shell command -v weed),,remote/test_seaweedfs)
else
SKIPPED_TESTS += $(REMOTE_TESTS)
UNPROVOKABLE_REASONS += remote-failed
endif
