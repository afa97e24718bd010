# `make install`, `make uninstall`, `make dist`, `make deb` and `make wheel`; docs/install.md has the variables.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

# Snappy is C++ inside, and Brotli's decoder has a second half; only a static link has to name them.
STATIC_LIBS = $(CORE_LIBS) $(if $(filter 1,$(WITH_BROTLI)),-lbrotlicommon) $(CXX_LIBRARY) -lm -pthread
INSTALL_ENV = BUILD='$(BUILD)' VERSION=$(VERSION) ABI=$(ABI) PLAIN_NAME='$(call library_name,%s)' NUMBERED_NAME='$(call library_name,%s,%s)' \
    WITH_CURL=$(WITH_CURL) STATIC_LIBS='$(strip $(STATIC_LIBS))' \
    DESTDIR="$(DESTDIR)" PREFIX="$(PREFIX)" BINDIR="$(BINDIR)" LIBDIR="$(LIBDIR)" INCLUDEDIR="$(INCLUDEDIR)" \
    DATADIR="$(DATADIR)"

.PHONY: install uninstall dist deb wheel install-test
install: all
	$(INSTALL_ENV) packaging/install install

uninstall:
	$(INSTALL_ENV) packaging/install uninstall

dist:
	packaging/make-tarball creak-$(VERSION) $(BUILD)

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR="$(abspath $(BUILD))/deb/debian/creak" PREFIX=/usr BINDIR=/usr/bin INCLUDEDIR=/usr/include \
	    LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) DATADIR=/usr/share
	packaging/make-deb $(VERSION) $(BUILD)

wheel: all
	+packaging/make-wheel $(BUILD)

install-test:
	packaging/test-install
