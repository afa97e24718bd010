/* AES-GCM and AES-CTR, by OpenSSL's libcrypto. That is loaded when keys are made, and not linked: a process has room
 * for only one libcrypto, and linking would force the system's on programs that bring a newer libssl and read no
 * encrypted file. */
#ifndef CREAK_FORMAT_CRYPTO_AES_H
#define CREAK_FORMAT_CRYPTO_AES_H

#include <creak/keys.h>

enum { NONCE_SIZE = 12, TAG_SIZE = 16, AAD_PARTS = 3 };

typedef struct aes_library aes_library;

/* Sets `*out`, which is to be freed with free(), or leaves it NULL if the build or the system has no libcrypto. False
 * without memory. */
bool aes_library_load(aes_library **out);

typedef struct aes_key {
    const aes_library *library; /* not NULL in a key that is used */
    uint8_t bytes[CREAK_MAX_KEY_SIZE];
    size_t size; /* 16, 24 or 32 */
} aes_key;

typedef enum aes_result { AES_OK, AES_WRONG_TAG, AES_NO_MEMORY } aes_result;

typedef struct gcm_message {
    const uint8_t *nonce, *tag;
    creak_bytes aad[AAD_PARTS]; /* one after another */
    creak_bytes text;
} gcm_message;

/* Writes as many bytes as the text has to `out`, which may be the text itself, or NULL to check the tag only. They mean
 * nothing unless the result is AES_OK. */
aes_result aes_gcm_decrypt(const aes_key *key, const gcm_message *message, uint8_t *out);
/* Whether encrypting the text gives the tag. */
aes_result aes_gcm_check_signature(const aes_key *key, const gcm_message *message);
aes_result aes_ctr_decrypt(const aes_key *key, const uint8_t nonce[NONCE_SIZE], creak_bytes text, uint8_t *out);

#endif
