#include "signature.h"

#include "url.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <stdio.h>

enum { DIGEST_SIZE = 32, HEX_SIZE = 2 * DIGEST_SIZE + 1, DATE_SIZE = 8 };

typedef struct parameter {
    char *name, *value;
} parameter;

static int compare_parameters(const void *left, const void *right) {
    const parameter *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->value, b->value);
}

/* NULL without memory. */
static char *canonical_query(const char *query) {
    /* A byte grows to three at most, and each parameter may gain an '='. */
    size_t size = strlen(query), count = 0;
    parameter *all = malloc((size / 2 + 1) * sizeof *all);
    char *result = malloc(4 * size + 2);
    bool ok = all && result;
    for (; ok && *(query += strspn(query, "&")); query += strcspn(query, "&")) {
        size_t name_size = strcspn(query, "=&");
        const char *value = query + name_size + (query[name_size] == '=');
        all[count] =
            (parameter){url_canonical(query, name_size, false), url_canonical(value, strcspn(value, "&"), false)};
        ok = all[count].name && all[count].value;
        count++;
    }
    if (ok) {
        qsort(all, count, sizeof *all, compare_parameters);
        char *at = result;
        *at = 0;
        for (size_t i = 0; i < count; i++)
            at += sprintf(at, "%s%s=%s", i ? "&" : "", all[i].name, all[i].value);
    }
    for (size_t i = 0; i < count; i++) {
        free(all[i].name);
        free(all[i].value);
    }
    free(all);
    if (ok)
        return result;
    free(result);
    return NULL;
}

/* "name;name". NULL without memory. */
static char *header_names(const char *headers) {
    char *names = strdup(headers), *at = names;
    for (const char *line = headers; names && *line; line += strcspn(line, "\n") + 1)
        at += sprintf(at, "%s%.*s", line == headers ? "" : ";", (int)strcspn(line, ":"), line);
    return names;
}

static void to_hex(const uint8_t digest[DIGEST_SIZE], char out[HEX_SIZE]) {
    for (size_t i = 0; i < DIGEST_SIZE; i++)
        sprintf(out + 2 * i, "%02x", digest[i]);
}

static bool hash_request(signed_request asked, const char *names, char out[HEX_SIZE]) {
    size_t path_size = strcspn(asked.path, "?");
    char *path = url_canonical(asked.path, path_size, true);
    char *query = canonical_query(asked.path + path_size + (asked.path[path_size] == '?'));
    char *canonical = path && query ? formatted("GET\n%s\n%s\n%s\n%s\n" EMPTY_PAYLOAD_HASH, *path ? path : "/", query,
                                                asked.headers, names)
                                    : NULL;
    uint8_t digest[DIGEST_SIZE];
    bool ok = canonical && EVP_Digest(canonical, strlen(canonical), digest, NULL, EVP_sha256(), NULL);
    if (ok)
        to_hex(digest, out);
    free(path);
    free(query);
    free(canonical);
    return ok;
}

/* Each part is signed with the result of the one before it, and the first with the secret. */
static bool sign_in_turn(const char *secret, const char *const *parts, size_t count, char out[HEX_SIZE]) {
    char *first_key = formatted("AWS4%s", secret);
    uint8_t key[DIGEST_SIZE], digest[DIGEST_SIZE];
    bool ok = first_key;
    for (size_t i = 0; ok && i < count; i++) {
        ok = HMAC(EVP_sha256(), i ? (const void *)key : first_key, i ? DIGEST_SIZE : (int)strlen(first_key),
                  (const uint8_t *)parts[i], strlen(parts[i]), digest, NULL);
        memcpy(key, digest, sizeof key);
    }
    if (ok)
        to_hex(key, out);
    free(first_key);
    return ok;
}

char *authorization_header(const access_keys *keys, signed_request asked) {
    char date[DATE_SIZE + 1], scope[128], hash[HEX_SIZE], to_sign[256], signature[HEX_SIZE];
    snprintf(date, sizeof date, "%.8s", asked.time);
    snprintf(scope, sizeof scope, "%s/%s/s3/aws4_request", date, asked.region);
    char *names = header_names(asked.headers), *header = NULL;
    if (names && hash_request(asked, names, hash)) {
        snprintf(to_sign, sizeof to_sign, "AWS4-HMAC-SHA256\n%s\n%s\n%s", asked.time, scope, hash);
        const char *const parts[] = {date, asked.region, "s3", "aws4_request", to_sign};
        if (sign_in_turn(keys->secret, parts, COUNT_OF(parts), signature))
            header = formatted("Authorization: AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s",
                               keys->id, scope, names, signature);
    }
    free(names);
    return header;
}
