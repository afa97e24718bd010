#include "exchange.h"

#include "s3_xml.h"
#include "signature.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

enum { MAX_ERROR_BODY = 64 << 10, MIN_BUFFER = 16 << 10, MAX_BUFFER = 256 << 10 };

typedef enum phase {
    PHASE_CONNECTING,
    PHASE_HEAD,
    PHASE_BODY,
    PHASE_ERROR_BODY,
    PHASE_UNWANTED, /* the caller has all it wants */
    PHASE_WRONG_RANGE,
    PHASE_TOO_LONG,
} phase;

struct exchange {
    exchange_plan plan;
    CURL *easy;
    struct curl_slist *headers;
    response head;
    phase phase;
    int socket; /* of a connection that was opened for it and has not answered yet, or -1 */
    int64_t last_heard_ms;
    int64_t start, expected, received; /* of the body: its offset in the object, and its sizes */
    char excerpt[2048];                /* the start of an error's body */
    char curl_message[CURL_ERROR_SIZE];
};

void add_problem(exchange_result *failed, const char *format, ...) {
    size_t used = strlen(failed->problem);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failed->problem + used, sizeof failed->problem - used, format, arguments);
    va_end(arguments);
}

/* A server may send fewer bytes than were asked for, or more, but must send the first of them. */
static bool range_is_usable(const exchange_plan *plan, const response *head) {
    if (!response_has_range(head))
        return false;
    if (!plan->length)
        return head->first == 0 && head->last + 1 == head->total;
    return plan->offset == FROM_END || (head->first <= plan->offset && plan->offset <= head->last);
}

static phase begin_body(exchange *state) {
    const response *head = &state->head;
    if (head->status != HTTP_OK && head->status != HTTP_PARTIAL_CONTENT)
        return PHASE_ERROR_BODY;
    if (!state->plan.begin(state->plan.self, head))
        return PHASE_UNWANTED;
    if (head->status == HTTP_OK) {
        state->expected = head->content_length;
        return PHASE_BODY;
    }
    if (!range_is_usable(&state->plan, head))
        return PHASE_WRONG_RANGE;
    state->start = head->first;
    state->expected = head->last + 1 - head->first;
    return head->content_length > state->expected ? PHASE_TOO_LONG : PHASE_BODY;
}

static int on_socket(void *self, curl_socket_t socket, curlsocktype purpose) {
    (void)purpose;
    exchange *state = self;
    state->socket = socket;
    state->last_heard_ms = now_ms();
    return CURL_SOCKOPT_OK;
}

/* libcurl's signature. */
static int on_connected(void *self, char *peer, char *local, int peer_port, int local_port) {
    (void)peer, (void)local, (void)peer_port, (void)local_port;
    exchange *state = self;
    state->phase = PHASE_HEAD;
    state->last_heard_ms = now_ms();
    return CURL_PREREQFUNC_OK;
}

static size_t on_header(char *line, size_t one, size_t size, void *self) {
    (void)one;
    exchange *state = self;
    state->last_heard_ms = now_ms();
    state->socket = -1;
    if (state->phase != PHASE_HEAD) /* a trailer */
        return size;
    response_add_line(&state->head, line, size);
    bool ends_head = line[0] == '\r' || line[0] == '\n';
    if (ends_head && state->head.status >= HTTP_OK)
        state->phase = begin_body(state);
    return state->phase >= PHASE_UNWANTED ? 0 : size;
}

static size_t on_body(char *bytes, size_t one, size_t size, void *self) {
    (void)one;
    exchange *state = self;
    int64_t position = state->received;
    state->last_heard_ms = now_ms();
    state->received += (int64_t)size;
    if (state->phase != PHASE_BODY) {
        /* The rest of an error is read, up to a point, so that its connection can be used again. */
        if ((size_t)position < sizeof state->excerpt)
            memcpy(state->excerpt + position, bytes, MIN(size, sizeof state->excerpt - (size_t)position));
        return state->received <= MAX_ERROR_BODY ? size : 0;
    }
    if (state->expected != CREAK_UNKNOWN && state->received > state->expected)
        state->phase = PHASE_TOO_LONG;
    else if (!state->plan.take(state->plan.self, state->start + position, (const uint8_t *)bytes, size))
        state->phase = PHASE_UNWANTED;
    return state->phase == PHASE_BODY ? size : 0;
}

/* Consumes `header`. False without memory. */
static bool add_header(exchange *state, char *header) {
    struct curl_slist *longer = header ? curl_slist_append(state->headers, header) : NULL;
    free(header);
    if (longer)
        state->headers = longer;
    return longer;
}

/* The length of a URL's host and port, without a port that is the scheme's own. */
static int host_size(const char *url, const char *host) {
    size_t size = strcspn(host, "/?");
    const char *usual = curl_strnequal(url, "https:", strlen("https:")) ? ":443" : ":80";
    bool has_usual = size > strlen(usual) && starts_with(host + size - strlen(usual), usual);
    return (int)(size - (has_usual ? strlen(usual) : 0));
}

/* The Host header is set here, so that the one that is signed is the one that is sent. Each value is visible ASCII. */
static bool add_signature(exchange *state) {
    const exchange_plan *plan = &state->plan;
    const char *host = strchr(plan->url, '/') + 2, *token = plan->keys->token;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    char *headers = formatted("host:%.*s\nx-amz-content-sha256:" EMPTY_PAYLOAD_HASH "\nx-amz-date:%s\n%s%s%s",
                              host_size(plan->url, host), host, stamp, token ? "x-amz-security-token:" : "",
                              token ? token : "", token ? "\n" : "");
    signed_request asked = {host + strcspn(host, "/?"), headers, stamp, plan->region};
    bool added = headers && add_header(state, authorization_header(plan->keys, asked));
    for (const char *line = headers; added && *line; line += strcspn(line, "\n") + 1) {
        const char *value = strchr(line, ':') + 1;
        added = add_header(state, formatted("%.*s %.*s", (int)(value - line), line, (int)strcspn(value, "\n"), value));
    }
    free(headers);
    return added;
}

#define SET(option, value) (curl_easy_setopt(state->easy, option, value) == CURLE_OK)

static bool set_headers(exchange *state) {
    const exchange_plan *plan = &state->plan;
    const web_url *home = &plan->via->home;
    char range[48];
    if (plan->offset == FROM_END)
        snprintf(range, sizeof range, "-%" PRId64, plan->length);
    else
        snprintf(range, sizeof range, "%" PRId64 "-%" PRId64, plan->offset, plan->offset + plan->length - 1);
    return (!plan->length || SET(CURLOPT_RANGE, range)) &&
           (!plan->if_match || add_header(state, formatted("If-Match: %s", plan->if_match))) &&
           (!plan->keys || add_signature(state)) && SET(CURLOPT_HTTPHEADER, state->headers) &&
           (!plan->sends_password || (SET(CURLOPT_USERNAME, home->user) && SET(CURLOPT_PASSWORD, home->password))) &&
           SET(CURLOPT_USERAGENT, "creak/" CREAK_VERSION) && SET(CURLOPT_ACCEPT_ENCODING, "identity");
}

/* Certificates and host names are verified, as libcurl does unless it is told otherwise. It is given the file of
 * certificates or the folder, and not both: with both, it parses the whole file again for each connection. */
static bool set_certificates(exchange *state) {
    const settings *all = &state->plan.via->settings;
    if (all->ca_folder && (state->plan.uses_ca_folder || !all->ca_file))
        return SET(CURLOPT_CAPATH, all->ca_folder) && SET(CURLOPT_CAINFO, NULL) &&
               SET(CURLOPT_PROXY_CAPATH, all->ca_folder) && SET(CURLOPT_PROXY_CAINFO, all->ca_file);
    if (!all->ca_file)
        return true;
    /* These may fail: some TLS libraries have no folders, and some builds no proxies. */
    curl_easy_setopt(state->easy, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(state->easy, CURLOPT_PROXY_CAINFO, all->ca_file);
    return SET(CURLOPT_CAINFO, all->ca_file);
}

/* In a key, "." and ".." are names like any other. A quick exit leaves a name's look-up to end by itself. */
static bool set_transport(exchange *state) {
    const exchange_plan *plan = &state->plan;
    long buffer_size = plan->length ? (long)MIN(plan->length + MIN_BUFFER, MAX_BUFFER) : MAX_BUFFER;
    return SET(CURLOPT_URL, plan->url) && SET(CURLOPT_PATH_AS_IS, (long)(plan->via->bucket != NULL)) &&
           SET(CURLOPT_NOSIGNAL, 1L) && SET(CURLOPT_QUICK_EXIT, 1L) && SET(CURLOPT_SHARE, plan->tls_sessions) &&
           SET(CURLOPT_CONNECTTIMEOUT_MS, (long)plan->via->settings.connect_timeout_ms) &&
           SET(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L) && SET(CURLOPT_HTTP_CONTENT_DECODING, 0L) &&
           SET(CURLOPT_BUFFERSIZE, buffer_size);
}

static bool set_callbacks(exchange *state) {
    return SET(CURLOPT_SOCKOPTFUNCTION, on_socket) && SET(CURLOPT_SOCKOPTDATA, state) &&
           SET(CURLOPT_PREREQFUNCTION, on_connected) && SET(CURLOPT_PREREQDATA, state) &&
           SET(CURLOPT_HEADERFUNCTION, on_header) && SET(CURLOPT_HEADERDATA, state) &&
           SET(CURLOPT_WRITEFUNCTION, on_body) && SET(CURLOPT_WRITEDATA, state) &&
           SET(CURLOPT_ERRORBUFFER, state->curl_message) && SET(CURLOPT_PRIVATE, state->plan.self);
}

static void exchange_free(exchange *state) {
    curl_easy_cleanup(state->easy);
    curl_slist_free_all(state->headers);
    free(state);
}

exchange *exchange_new(const exchange_plan *plan) {
    exchange *state = malloc(sizeof *state);
    if (!state)
        return NULL;
    *state = (exchange){
        .plan = *plan, .easy = curl_easy_init(), .head = response_empty(), .socket = -1, .expected = CREAK_UNKNOWN};
    if (state->easy && set_transport(state) && set_certificates(state) && set_headers(state) && set_callbacks(state))
        return state;
    exchange_free(state);
    return NULL;
}

CURL *exchange_transfer(const exchange *running) {
    return running->easy;
}

int64_t exchange_deadline(const exchange *running) {
    return running->phase == PHASE_CONNECTING ? INT64_MAX
                                              : running->last_heard_ms + running->plan.via->settings.stall_timeout_ms;
}

bool exchange_has_new_connection(const exchange *running) {
    return running->socket >= 0;
}

/* A full queue drops either the handshake or, once that seems complete, the request. */
bool exchange_is_shut_out(const exchange *running, int64_t patience_ms) {
    return running->socket >= 0 && now_ms() - running->last_heard_ms >= patience_ms &&
           system_peer_is_silent(running->socket);
}

int64_t exchange_connect_ms(const exchange *running) {
    curl_off_t resolved = 0, connected = 0;
    curl_easy_getinfo(running->easy, CURLINFO_NAMELOOKUP_TIME_T, &resolved);
    curl_easy_getinfo(running->easy, CURLINFO_CONNECT_TIME_T, &connected);
    return running->head.status ? MAX(connected - resolved, 0) / 1000 : CREAK_UNKNOWN;
}

static outcome outcome_of_status(long status) {
    bool is_transient = status == 408 || status == 429 || status == 500 || (status >= 502 && status <= 504);
    return is_transient ? OUTCOME_TRANSIENT : OUTCOME_PERMANENT;
}

static outcome judge_status(const exchange *state, exchange_result *result) {
    response *head = &result->head;
    s3_read_error(state->excerpt, MIN((size_t)state->received, sizeof state->excerpt), head);
    add_problem(result, "HTTP %d", head->status);
    if (*head->code)
        add_problem(result, " (%s)", head->code);

    char *location = NULL;
    if (curl_easy_getinfo(state->easy, CURLINFO_REDIRECT_URL, &location) == CURLE_OK && location)
        return (result->location = strdup(location)) ? OUTCOME_REDIRECTED : OUTCOME_NO_MEMORY;
    curl_off_t seconds = 0;
    curl_easy_getinfo(state->easy, CURLINFO_RETRY_AFTER, &seconds);
    result->retry_after_ms = MIN(MAX(seconds, 0), INT32_MAX) * 1000;
    return strcmp(head->code, "RequestTimeout") == 0 ? OUTCOME_TRANSIENT : outcome_of_status(head->status);
}

/* libcurl's own message is quoted only for certificates, since elsewhere it may repeat a proxy's password. */
static outcome judge_transport(const exchange *state, CURLcode code, exchange_result *result) {
    const settings *all = &state->plan.via->settings;
    switch (code) {
    case CURLE_OUT_OF_MEMORY: return OUTCOME_NO_MEMORY;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        add_problem(result, "the server's certificate is not trusted: %s", state->curl_message);
        return code == CURLE_SSL_CACERT_BADFILE ? OUTCOME_PERMANENT : OUTCOME_UNTRUSTED;
    case CURLE_OPERATION_TIMEDOUT:
        if (state->phase == PHASE_CONNECTING)
            add_problem(result, "no connection within %" PRId64 " ms", all->connect_timeout_ms);
        else
            add_problem(result, "nothing arrived for %" PRId64 " ms", all->stall_timeout_ms);
        return OUTCOME_TRANSIENT;
    case CURLE_COULDNT_CONNECT: add_problem(result, "no connection could be made"); return OUTCOME_TRANSIENT;
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_PARTIAL_FILE:
    case CURLE_OK: /* a head that was cut short */
        add_problem(result, "the connection was closed or reset");
        return OUTCOME_TRANSIENT;
    default: add_problem(result, "libcurl reports \"%s\"", curl_easy_strerror(code));
    }
    bool is_transient = code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_RESOLVE_PROXY ||
                        code == CURLE_SSL_CONNECT_ERROR || code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM;
    return is_transient ? OUTCOME_TRANSIENT : OUTCOME_PERMANENT;
}

/* libcurl reports a proxy that refuses a tunnel as a failure to receive. */
static outcome judge_connection(const exchange *state, CURLcode code, exchange_result *result) {
    long status = 0;
    curl_easy_getinfo(state->easy, CURLINFO_HTTP_CONNECTCODE, &status);
    if (status < 300)
        return judge_transport(state, code, result);
    add_problem(result, "the proxy answered HTTP %ld", status);
    if (status == HTTP_PROXY_AUTHENTICATION_REQUIRED)
        result->head.status = HTTP_PROXY_AUTHENTICATION_REQUIRED;
    return outcome_of_status(status);
}

static outcome judge_range(exchange_result *result) {
    const response *head = &result->head;
    if (response_has_range(head))
        add_problem(result, "HTTP 206 with other bytes: %" PRId64 "-%" PRId64, head->first, head->last);
    else
        add_problem(result, "HTTP 206 without a Content-Range that gives its bytes");
    return OUTCOME_PERMANENT;
}

static outcome judge(const exchange *state, CURLcode code, exchange_result *result) {
    switch (state->phase) {
    case PHASE_CONNECTING: return judge_connection(state, code, result);
    case PHASE_UNWANTED: return OUTCOME_DONE;
    case PHASE_ERROR_BODY: return judge_status(state, result);
    case PHASE_WRONG_RANGE: return judge_range(result);
    case PHASE_TOO_LONG:
        add_problem(result, "HTTP %d with more than the %" PRId64 " bytes that it announces", result->head.status,
                    state->expected);
        return OUTCOME_PERMANENT;
    case PHASE_BODY:
        if (state->received < state->expected && code != CURLE_OUT_OF_MEMORY && code != CURLE_OPERATION_TIMEDOUT) {
            add_problem(result, "HTTP %d with a body %" PRId64 " bytes short (%" PRId64 " of %" PRId64 ")",
                        result->head.status, state->expected - state->received, state->received, state->expected);
            return OUTCOME_TRANSIENT;
        }
        return code == CURLE_OK ? OUTCOME_DONE : judge_transport(state, code, result);
    default: return judge_transport(state, code, result);
    }
}

void exchange_end(exchange *ended, CURLcode code, exchange_result *out) {
    *out = (exchange_result){.head = ended->head, .body_size = ended->received};
    out->outcome = judge(ended, code, out);
    exchange_free(ended);
}
