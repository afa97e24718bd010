#include "format/crypto/aes.h"

#include "base/cursor.h"
#include "base/system.h"

#if CREAK_WITH_CRYPTO

#include <dlfcn.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <stdlib.h>

enum { SCRATCH_SIZE = 4096, LARGEST_STEP = 1 << 30 /* OpenSSL counts in ints */ };

/* These are the same in OpenSSL 1.1 and 3. */
struct aes_library {
    __typeof__(EVP_CIPHER_CTX_new) *EVP_CIPHER_CTX_new;
    __typeof__(EVP_CIPHER_CTX_free) *EVP_CIPHER_CTX_free;
    __typeof__(EVP_CIPHER_CTX_ctrl) *EVP_CIPHER_CTX_ctrl;
    __typeof__(EVP_CipherInit_ex) *EVP_CipherInit_ex;
    __typeof__(EVP_CipherUpdate) *EVP_CipherUpdate;
    __typeof__(EVP_CipherFinal_ex) *EVP_CipherFinal_ex;
    __typeof__(CRYPTO_memcmp) *CRYPTO_memcmp;
    __typeof__(EVP_aes_128_gcm) *gcm[3], *ctr[3]; /* by the key's size */
};

static bool find(void *handle, const char *name, void *member) {
    void *function = dlsym(handle, name);
    memcpy(member, &function, sizeof function);
    return function != NULL;
}

/* It is never unloaded, since OpenSSL keeps handlers for the end of each thread. */
bool aes_library_load(aes_library **out) {
    static const char *const gcm_names[] = {"EVP_aes_128_gcm", "EVP_aes_192_gcm", "EVP_aes_256_gcm"};
    static const char *const ctr_names[] = {"EVP_aes_128_ctr", "EVP_aes_192_ctr", "EVP_aes_256_ctr"};
    *out = NULL;
    /* The first is the libcrypto of a wheel: see packaging/make-wheel. FreeBSD numbers OpenSSL 3 as 30. */
    static const char *const files[] = {"$ORIGIN/../creak.libs/libcrypto-creak.so", SHARED_LIBRARY("libcrypto", "3"),
                                        SHARED_LIBRARY("libcrypto", "30"), SHARED_LIBRARY("libcrypto", "1.1")};
    void *handle = NULL;
    for (size_t i = 0; i < COUNT_OF(files) && !handle; i++)
        handle = dlopen(files[i], RTLD_LAZY);
    aes_library found;
#define FIND(name) find(handle, #name, &found.name)
    bool is_whole = handle && FIND(EVP_CIPHER_CTX_new) && FIND(EVP_CIPHER_CTX_free) && FIND(EVP_CIPHER_CTX_ctrl) &&
                    FIND(EVP_CipherInit_ex) && FIND(EVP_CipherUpdate) && FIND(EVP_CipherFinal_ex) &&
                    FIND(CRYPTO_memcmp);
    for (size_t i = 0; i < COUNT_OF(gcm_names); i++)
        is_whole = is_whole && find(handle, gcm_names[i], &found.gcm[i]) && find(handle, ctr_names[i], &found.ctr[i]);
    if (is_whole && (*out = malloc(sizeof found)))
        **out = found;
    return *out || !is_whole;
}

static EVP_CIPHER_CTX *start(const EVP_CIPHER *cipher, const aes_key *key, const uint8_t *iv, bool encrypts) {
    EVP_CIPHER_CTX *context = key->library->EVP_CIPHER_CTX_new();
    if (context && key->library->EVP_CipherInit_ex(context, cipher, NULL, key->bytes, iv, encrypts))
        return context;
    key->library->EVP_CIPHER_CTX_free(context);
    return NULL;
}

/* Without `out`, the bytes are additional authenticated data. Otherwise `out` advances by `stride` for each byte. */
static bool feed(const aes_key *key, EVP_CIPHER_CTX *context, creak_bytes in, uint8_t *out, size_t stride) {
    size_t step = out && !stride ? SCRATCH_SIZE : LARGEST_STEP;
    bool fed = true;
    for (size_t at = 0; fed && at < in.size; at += step)
        fed = key->library->EVP_CipherUpdate(context, out ? out + at * stride : NULL, &(int){0}, in.data + at,
                                             (int)MIN(in.size - at, step));
    return fed;
}

/* Runs the message through a new context, which is left to be finished. NULL without memory. */
static EVP_CIPHER_CTX *run_gcm(const aes_key *key, const gcm_message *message, bool encrypts, uint8_t *out) {
    const EVP_CIPHER *cipher = key->library->gcm[key->size / 8 - 2]();
    EVP_CIPHER_CTX *context = start(cipher, key, message->nonce, encrypts);
    bool ran = context != NULL;
    for (size_t i = 0; i < AAD_PARTS; i++)
        ran = ran && feed(key, context, message->aad[i], NULL, 0);
    uint8_t scratch[SCRATCH_SIZE];
    if (ran && feed(key, context, message->text, out ? out : scratch, out != NULL))
        return context;
    key->library->EVP_CIPHER_CTX_free(context);
    return NULL;
}

aes_result aes_gcm_decrypt(const aes_key *key, const gcm_message *message, uint8_t *out) {
    uint8_t tag[TAG_SIZE], rest[TAG_SIZE];
    memcpy(tag, message->tag, TAG_SIZE);
    EVP_CIPHER_CTX *context = run_gcm(key, message, false, out);
    if (!context)
        return AES_NO_MEMORY;
    bool passes = key->library->EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, TAG_SIZE, tag) > 0 &&
                  key->library->EVP_CipherFinal_ex(context, rest, &(int){0}) > 0;
    key->library->EVP_CIPHER_CTX_free(context);
    return passes ? AES_OK : AES_WRONG_TAG;
}

aes_result aes_gcm_check_signature(const aes_key *key, const gcm_message *message) {
    uint8_t tag[TAG_SIZE];
    EVP_CIPHER_CTX *context = run_gcm(key, message, true, NULL);
    if (!context)
        return AES_NO_MEMORY;
    bool passes = key->library->EVP_CipherFinal_ex(context, tag, &(int){0}) > 0 &&
                  key->library->EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, TAG_SIZE, tag) > 0 &&
                  key->library->CRYPTO_memcmp(tag, message->tag, TAG_SIZE) == 0;
    key->library->EVP_CIPHER_CTX_free(context);
    return passes ? AES_OK : AES_WRONG_TAG;
}

/* Encryption.md, 4.2.2: the nonce is followed by a big-endian counter that starts at 1. */
aes_result aes_ctr_decrypt(const aes_key *key, const uint8_t nonce[NONCE_SIZE], creak_bytes text, uint8_t *out) {
    uint8_t iv[NONCE_SIZE + 4] = {[NONCE_SIZE + 3] = 1};
    memcpy(iv, nonce, NONCE_SIZE);
    const EVP_CIPHER *cipher = key->library->ctr[key->size / 8 - 2]();
    EVP_CIPHER_CTX *context = start(cipher, key, iv, false);
    bool ran = context && feed(key, context, text, out, 1);
    key->library->EVP_CIPHER_CTX_free(context);
    return ran ? AES_OK : AES_NO_MEMORY;
}

#else

bool aes_library_load(aes_library **out) {
    *out = NULL;
    return true;
}

aes_result aes_gcm_decrypt(const aes_key *key, const gcm_message *message, uint8_t *out) {
    (void)key, (void)message, (void)out;
    return AES_WRONG_TAG;
}

aes_result aes_gcm_check_signature(const aes_key *key, const gcm_message *message) {
    (void)key, (void)message;
    return AES_WRONG_TAG;
}

aes_result aes_ctr_decrypt(const aes_key *key, const uint8_t nonce[NONCE_SIZE], creak_bytes text, uint8_t *out) {
    (void)key, (void)nonce, (void)text, (void)out;
    return AES_WRONG_TAG;
}

#endif
