# The promise of docs/compatibility.md. Both targets need abigail-tools, and the default build with every optional part.
API = PYTHONPATH=python scripts/python-env python api

.PHONY: check-api pin-api
check-api: all
	$(API) check

# The libraries export a new function only once their version scripts list it.
pin-api: python
	$(API) pin-symbols
	$(MAKE) all
	$(API) pin
