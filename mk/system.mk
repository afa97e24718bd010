# How each system names, links and finds a shared library. The Makefile includes this first.
SYSTEM := $(shell uname -s)

# library_name takes a name and an optional version, and shared_flags a name.
ifeq ($(SYSTEM),Darwin)
library_name = $(1)$(addprefix .,$(2)).dylib
shared_flags = -dynamiclib -Wl,-install_name,@rpath/$(call library_name,$(1),$(ABI)) -Wl,-current_version,$(VERSION) \
    -Wl,-compatibility_version,$(ABI).0.0
ORIGIN := @loader_path
ALLOW_UNDEFINED := -Wl,-undefined,dynamic_lookup
EXPORT_API := -rdynamic
RUN_PATH_FIRST :=
CXX_LIBRARY := -lc++
# Its linker makes hidden names local by itself, when it joins objects.
localize = true
strip_copy = strip -S -o $(2) $(1)
PACKAGES := $(shell brew --prefix 2>/dev/null)
else
library_name = $(1).so$(addprefix .,$(2))
shared_flags = -shared -Wl,-soname,$(call library_name,$(1),$(ABI)) -Wl,--version-script,src/$(1).map
ORIGIN := $$ORIGIN
ALLOW_UNDEFINED :=
EXPORT_API := -Wl,--export-dynamic-symbol='creak_*'
RUN_PATH_FIRST := -Wl,--disable-new-dtags
CXX_LIBRARY := $(if $(filter FreeBSD,$(SYSTEM)),-lc++,-lstdc++)
OBJCOPY ?= objcopy
localize = $(OBJCOPY) --localize-hidden $(1)
strip_copy = $(OBJCOPY) --strip-debug $(1) $(2)
PACKAGES := $(if $(filter FreeBSD,$(SYSTEM)),/usr/local)
endif

# Where the compiler does not look for installed packages by itself.
SYSTEM_CFLAGS := $(if $(PACKAGES),-isystem $(PACKAGES)/include) $(if $(PORTABLE),-DCREAK_PORTABLE)
SYSTEM_LDFLAGS := $(if $(PACKAGES),-L$(PACKAGES)/lib)
