# Without libcrypto (WITH_CRYPTO=0), encrypted files are refused, and keys are taken but never used.
ifneq ($(WITH_CRYPTO),1)
SKIPPED_TESTS += crypto/test_reading crypto/test_no_memory cli/test_encryption
UNPROVOKABLE_REASONS += authentication-failed key-wrong signature-unchecked
endif
