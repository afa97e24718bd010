/* AES-GCM and AES-CTR, by OpenSSL's libcrypto. In a build without it, no key is ever found, so these are not called. */
#ifndef CREAK_CRYPTO_AES_H
#define CREAK_CRYPTO_AES_H

#include <creak/keys.h>

enum { NONCE_SIZE = 12, TAG_SIZE = 16, AAD_PARTS = 3 };

typedef struct aes_key {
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
