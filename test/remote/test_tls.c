/* Certificates are verified. The server's is made afresh, and is valid for one address. */
#include "remote/support/rig.h"

#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define SMALL_OBJECT "HTTP/1.1 200 OK\r\nContent-Length: 4\r\nConnection: close\r\n\r\nPAR1"

typedef struct tls_server {
    SSL_CTX *context;
    int listener;
    const char *url, *answer;
    pthread_t thread;
} tls_server;

/* Signs itself, and is also written to ca.pem. */
static X509 *make_certificate(EVP_PKEY *key, const char *address) {
    X509 *certificate = X509_new();
    X509_set_version(certificate, 2);
    X509_gmtime_adj(X509_getm_notBefore(certificate), -3600);
    X509_gmtime_adj(X509_getm_notAfter(certificate), 3600);
    X509_NAME *name = X509_get_subject_name(certificate);
    X509_NAME_add_entry_by_txt(name, "O", MBSTRING_ASC, (const unsigned char *)"creak tests", -1, -1, 0);
    X509_set_issuer_name(certificate, name);
    X509_set_pubkey(certificate, key);
    X509_EXTENSION *names = X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, said("IP:%s", address));
    X509_add_ext(certificate, names, -1);
    X509_EXTENSION_free(names);
    assert_true(X509_sign(certificate, key, EVP_sha256()) > 0);
    FILE *file = fopen("ca.pem", "w");
    assert_true(PEM_write_X509(file, certificate));
    assert_int_equal(fclose(file), 0);
    return certificate;
}

static void *answer_all(void *self) {
    const tls_server *running = self;
    for (int socket; (socket = accept(running->listener, NULL, NULL)) >= 0; close(socket)) {
        SSL *session = SSL_new(running->context);
        char head[MAX_HEAD];
        if (SSL_set_fd(session, socket) && SSL_accept(session) > 0 && SSL_read(session, head, sizeof head) > 0)
            SSL_write(session, running->answer, (int)strlen(running->answer));
        SSL_free(session);
    }
    return NULL;
}

static void tls_start(tls_server *out, const char *certified_address, const char *answer) {
    int port;
    *out = (tls_server){SSL_CTX_new(TLS_server_method()), listen_on_loopback(4, &port), .answer = answer};
    out->url = said("https://127.0.0.1:%d/a", port);
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = make_certificate(key, certified_address);
    assert_true(SSL_CTX_use_certificate(out->context, certificate) && SSL_CTX_use_PrivateKey(out->context, key));
    X509_free(certificate);
    EVP_PKEY_free(key);
    assert_int_equal(pthread_create(&out->thread, NULL, answer_all, out), 0);
}

static void tls_stop(tls_server *running) {
    shutdown(running->listener, SHUT_RDWR);
    pthread_join(running->thread, NULL);
    close(running->listener);
    SSL_CTX_free(running->context);
}

/* The rest of the message is libcurl's, and differs between its releases. */
static void expect_untrusted(rig *test, const char *url) {
    creak_error *error = rig_try(test, url);
    const char *start = said(
        "[%s] GET of the last 131072 bytes failed after 1 attempt: the server's certificate is not trusted: ", url);
    assert_int_equal(creak_error_reason(error), CREAK_REASON_REMOTE_FAILED);
    assert_string_equal(said("%.*s", (int)strlen(start), creak_error_message(error)), start);
    creak_error_free(error);
}

static void a_certificate_is_trusted_only_if_it_is_named(void **state) {
    rig *test = *state;
    tls_server secure;
    tls_start(&secure, "127.0.0.1", SMALL_OBJECT);
    expect_untrusted(test, secure.url);
    setenv("SSL_CERT_FILE", "ca.pem", 1);
    expect_ok(rig_try(test, secure.url));
    setenv("CURL_CA_BUNDLE", "absent.pem", 1);
    expect_untrusted(test, secure.url);
    expect_ok(creak_remote_set_text(test->remote, CREAK_REMOTE_CA_FILE, "ca.pem"));
    expect_ok(rig_try(test, secure.url));
    tls_stop(&secure);
}

static void a_trusted_certificate_for_another_host_is_refused(void **state) {
    rig *test = *state;
    tls_server secure;
    tls_start(&secure, "127.0.0.2", SMALL_OBJECT);
    expect_ok(creak_remote_set_text(test->remote, CREAK_REMOTE_CA_FILE, "ca.pem"));
    expect_untrusted(test, secure.url);
    tls_stop(&secure);
}

static void a_redirect_out_of_tls_is_refused(void **state) {
    rig *test = *state;
    tls_server secure;
    tls_start(&secure, "127.0.0.1", said("HTTP/1.1 302 Found\r\nLocation: %s\r\nContent-Length: 0\r\n\r\n", test->url));
    expect_ok(creak_remote_set_text(test->remote, CREAK_REMOTE_CA_FILE, "ca.pem"));
    expect_error(rig_try(test, secure.url), REMOTE_FAILED,
                 said("[%s] GET of the last 131072 bytes failed after 1 attempt: HTTP 302 from https:// to http://, "
                      "which is not followed",
                      secure.url));
    assert_int_equal(server_requests(test->server), 0);
    tls_stop(&secure);
}

static void a_folder_of_certificates_counts_beside_the_file(void **state) {
    rig *test = *state;
    tls_server secure, other;
    tls_start(&secure, "127.0.0.1", SMALL_OBJECT);
    FILE *file = fopen("ca.pem", "r");
    X509 *certificate = PEM_read_X509(file, NULL, NULL, NULL);
    fclose(file);
    assert_int_equal(mkdir("trusted", 0700), 0);
    assert_int_equal(rename("ca.pem", said("trusted/%08lx.0", X509_subject_name_hash(certificate))), 0);
    X509_free(certificate);
    tls_start(&other, "127.0.0.1", SMALL_OBJECT);
    setenv("SSL_CERT_FILE", "ca.pem", 1);
    expect_untrusted(test, secure.url);
    setenv("SSL_CERT_DIR", "trusted", 1);
    expect_ok(rig_try(test, secure.url));
    expect_ok(rig_try(test, other.url));
    unsetenv("SSL_CERT_FILE");
    expect_ok(rig_try(test, secure.url));
    expect_untrusted(test, other.url);
    expect_ok(creak_remote_set_text(test->remote, CREAK_REMOTE_CA_FILE, "ca.pem"));
    expect_untrusted(test, secure.url);
    tls_stop(&secure);
    tls_stop(&other);
}

int main(void) {
    signal(SIGPIPE, SIG_IGN); /* the server's writes may raise it */
    const struct CMUnitTest tests[] = {
        rig_test(a_certificate_is_trusted_only_if_it_is_named),
        rig_test(a_trusted_certificate_for_another_host_is_refused),
        rig_test(a_redirect_out_of_tls_is_refused),
        rig_test(a_folder_of_certificates_counts_beside_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
