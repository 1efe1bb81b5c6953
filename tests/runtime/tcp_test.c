/* Rank 0 is real. The test acts as rank 1, on a loopback port of its own. */
#include "runtime/frame.h"
#include "runtime/socket.h"
#include "suite.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>

#define PATIENT_S 40.0
#define HASTY_S 0.05

static const struct podsim_handshake rank_1_of_2 = {PODSIM_WIRE_MAGIC, .rank = 1, .ranks = 2};

struct pair {
    struct podsim_listener *listener;
    struct podsim_comm *comm;
    int socket; /* rank 1's end */
    struct podsim_error err;
};

static struct podsim_listener *listen_anywhere(void)
{
    struct podsim_listener *listener = podsim_listener_create((struct podsim_address){0}, NULL);
    ck_assert_ptr_nonnull(listener);
    return listener;
}

static void send_bytes(int socket, const void *bytes, size_t size)
{
    ck_assert(podsim_socket_write(socket, bytes, size, NULL, 0, PATIENT_S));
}

static int connect_raw(const struct podsim_listener *listener, const void *opening, size_t size)
{
    struct podsim_address address = {.port = podsim_listener_port(listener)};
    int socket = podsim_socket_connect(address, PATIENT_S, NULL);
    ck_assert_int_ge(socket, 0);
    send_bytes(socket, opening, size);
    return socket;
}

static struct pair pair_on(struct podsim_listener *listener, struct podsim_handshake handshake,
                           double timeout_s)
{
    struct pair pair = {.listener = listener,
                        .socket = connect_raw(listener, &handshake, sizeof handshake)};
    const struct podsim_address addresses[2] = {0};
    struct podsim_comm_options options = {.timeout_s = timeout_s};
    pair.comm = podsim_comm_create_tcp(listener, 0, 2, addresses, &options, &pair.err);
    return pair;
}

static void part(struct pair *pair)
{
    close(pair->socket);
    podsim_comm_destroy(pair->comm);
    podsim_listener_destroy(pair->listener);
}

static void assert_failed(struct pair *pair, enum podsim_status status, const char *text)
{
    assert_contains(pair->err.message, text);
    ck_assert_int_eq(pair->err.status, status);
    part(pair);
}

static struct podsim_frame header(uint64_t length)
{
    return (struct podsim_frame){.magic = PODSIM_WIRE_MAGIC,
                                 .kind = PODSIM_MESSAGE_DIRECT,
                                 .type = PODSIM_U8,
                                 .length = length};
}

static bool receive_word(struct pair *pair, void *word)
{
    return podsim_comm_receive(pair->comm, 1, 0, &(struct podsim_array){word, 4, PODSIM_U8}, NULL,
                               &pair->err);
}

static void assert_frame_refused(struct podsim_frame frame, const char *text)
{
    struct pair pair = pair_on(listen_anywhere(), rank_1_of_2, PATIENT_S);
    send_bytes(pair.socket, &frame, sizeof frame);
    ck_assert(!receive_word(&pair, (char[4]){0}));
    assert_failed(&pair, PODSIM_MISMATCH, text);
}

/* More than the kernel will buffer for a peer that does not read. */
static bool send_flood(struct pair *pair)
{
    struct podsim_array flood = {calloc(64 << 20, 1), 64 << 20, PODSIM_U8};
    bool sent = podsim_comm_send(pair->comm, 1, 0, &flood, &pair->err);
    free(flood.data);
    return sent;
}

START_TEST(a_message_may_come_in_frames_and_a_byte_at_a_time)
{
    struct pair pair = pair_on(listen_anywhere(), rank_1_of_2, PATIENT_S);
    struct podsim_frame frame = header(2);
    for (int half = 0; half < 2; half++) {
        frame.more = half == 0;
        for (size_t i = 0; i < sizeof frame; i++)
            send_bytes(pair.socket, (char *)&frame + i, 1);
        send_bytes(pair.socket, half == 0 ? "po" : "ds", 2);
    }

    char word[5] = "";
    ck_assert(receive_word(&pair, word));
    ck_assert_str_eq(word, "pods");
    part(&pair);
}
END_TEST

START_TEST(a_frame_past_the_limit_is_refused)
{
    assert_frame_refused(header(PODSIM_MAX_FRAME_BYTES + 1), "a frame of 16777217 bytes");
    assert_frame_refused(header(UINT64_MAX), "the limit is 16777216");
}
END_TEST

START_TEST(a_malformed_frame_is_refused)
{
    struct podsim_frame unknown_kind = header(0);
    unknown_kind.kind = PODSIM_MESSAGE_KINDS;
    assert_frame_refused(unknown_kind, "rank 1 sent something that is not a frame");
    assert_frame_refused((struct podsim_frame){0}, "not a frame");
}
END_TEST

START_TEST(a_stream_that_ends_within_a_frame_is_a_lost_peer)
{
    struct pair pair = pair_on(listen_anywhere(), rank_1_of_2, PATIENT_S);
    struct podsim_frame frame = header(4);
    send_bytes(pair.socket, &frame, sizeof frame);
    send_bytes(pair.socket, "po", 2);
    close(pair.socket);
    pair.socket = PODSIM_NO_SOCKET;

    ck_assert(!receive_word(&pair, (char[4]){0}));
    assert_failed(&pair, PODSIM_REMOTE_ABORT, "rank 1 died");
}
END_TEST

START_TEST(writing_to_a_dead_peer_raises_no_signal)
{
    struct podsim_listener *listener = listen_anywhere();
    int socket = connect_raw(listener, "", 0);
    close(podsim_socket_accept(listener, PATIENT_S));

    /* The first writes succeed, the next learns of the reset, and only later ones would signal. */
    for (int failures = 0; failures < 2;)
        failures += !podsim_socket_write(socket, "x", 1, NULL, 0, PATIENT_S);
    close(socket);
    podsim_listener_destroy(listener);
}
END_TEST

START_TEST(a_peer_that_hangs_times_out)
{
    struct pair silent = pair_on(listen_anywhere(), rank_1_of_2, HASTY_S);
    ck_assert(!receive_word(&silent, (char[4]){0}));
    assert_failed(&silent, PODSIM_TIMEOUT, "waiting for rank 1");

    struct pair deaf = pair_on(listen_anywhere(), rank_1_of_2, HASTY_S);
    ck_assert(!send_flood(&deaf));
    assert_failed(&deaf, PODSIM_TIMEOUT, "sending to rank 1");
}
END_TEST

START_TEST(leaving_does_not_wait_for_ever_on_a_peer_that_hangs)
{
    struct pair pair = pair_on(listen_anywhere(), rank_1_of_2, HASTY_S);
    podsim_comm_destroy(pair.comm);
    pair.comm = NULL;

    struct podsim_frame frame;
    ck_assert(podsim_socket_read(pair.socket, &frame, sizeof frame, PATIENT_S));
    ck_assert_int_eq(frame.kind, PODSIM_MESSAGE_GOODBYE);
    part(&pair);
}
END_TEST

START_TEST(an_unrelated_connection_does_not_break_the_set_up)
{
    struct podsim_listener *listener = listen_anywhere();
    const char chatter[] = "is anybody listening here?";
    close(connect_raw(listener, chatter, sizeof chatter));
    close(connect_raw(listener, "", 0));

    struct pair pair = pair_on(listener, rank_1_of_2, PATIENT_S);

    ck_assert_ptr_nonnull(pair.comm);
    part(&pair);
}
END_TEST

static void assert_handshake_refused(int rank, int ranks, int destination, const char *text)
{
    struct podsim_handshake handshake = {PODSIM_WIRE_MAGIC, rank, ranks, destination};
    struct pair pair = pair_on(listen_anywhere(), handshake, PATIENT_S);
    ck_assert_ptr_null(pair.comm);
    assert_failed(&pair, PODSIM_MISMATCH, text);
}

START_TEST(a_peer_set_up_differently_is_refused)
{
    assert_handshake_refused(1, 3, 0, "rank 0 has 2, rank 1 has 3");
    assert_handshake_refused(1, 2, 1, "has the address of rank 0");
    assert_handshake_refused(2, 2, 0, "claims to be rank 2");
    assert_handshake_refused(-1, 2, 0, "claims to be rank -1");
}
END_TEST

START_TEST(a_rank_that_never_connects_is_named)
{
    struct pair pair = pair_on(listen_anywhere(), (struct podsim_handshake){0}, HASTY_S);
    ck_assert_ptr_null(pair.comm);
    assert_failed(&pair, PODSIM_TIMEOUT, "rank 1 did not connect");
}
END_TEST

/* Holds a loopback port without listening on it, so that calls to it are refused. */
static int hold_port(uint16_t *port)
{
    struct sockaddr_in name = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof name;
    int holder = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(bind(holder, (struct sockaddr *)&name, size) == 0);
    ck_assert(getsockname(holder, (struct sockaddr *)&name, &size) == 0);
    *port = ntohs(name.sin_port);
    return holder;
}

START_TEST(a_rank_that_never_listens_is_named)
{
    struct podsim_address addresses[2] = {0};
    struct pair pair = {.listener = listen_anywhere(), .socket = hold_port(&addresses[0].port)};
    struct podsim_comm_options options = {.timeout_s = HASTY_S};

    pair.comm = podsim_comm_create_tcp(pair.listener, 1, 2, addresses, &options, &pair.err);

    ck_assert_ptr_null(pair.comm);
    assert_failed(&pair, PODSIM_TIMEOUT, "rank 0 does not answer");
}
END_TEST

START_TEST(a_port_in_use_is_reported_with_its_loopback_address)
{
    struct podsim_listener *listener = listen_anywhere();
    struct podsim_address taken = {.port = podsim_listener_port(listener)};
    struct podsim_error err;

    ck_assert_ptr_null(podsim_listener_create(taken, &err));

    assert_contains(err.message, "cannot listen on 127.0.0.1");
    podsim_listener_destroy(listener);
}
END_TEST

SUITE(a_message_may_come_in_frames_and_a_byte_at_a_time, a_frame_past_the_limit_is_refused,
      a_malformed_frame_is_refused, a_stream_that_ends_within_a_frame_is_a_lost_peer,
      writing_to_a_dead_peer_raises_no_signal, a_peer_that_hangs_times_out,
      leaving_does_not_wait_for_ever_on_a_peer_that_hangs,
      an_unrelated_connection_does_not_break_the_set_up, a_peer_set_up_differently_is_refused,
      a_rank_that_never_connects_is_named, a_rank_that_never_listens_is_named,
      a_port_in_use_is_reported_with_its_loopback_address)
