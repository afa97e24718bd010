# `cat --format avro` is built where libavro is installed; WITH_AVRO=0 leaves it out.
ifndef WITH_AVRO
WITH_AVRO := $(call have,avro-c)
endif

ifeq ($(WITH_AVRO),1)
TOOL_LIBS += -lavro
else
SKIPPED_TESTS += cli/test_avro
UNPROVOKABLE_REASONS += avro-list-without-element avro-map-without-key avro-schema-unsupported
endif
