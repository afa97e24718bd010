# Without libcrypto (WITH_CRYPTO=0), encrypted files are refused, and keys are taken but never used.
ifneq ($(WITH_CRYPTO),1)
SKIPPED_TESTS += file/test_encryption file/test_encryption_no_memory cli/test_encryption
UNPROVOKABLE_REASONS += authentication-failed key-wrong signature-unchecked
endif
