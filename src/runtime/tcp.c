/* The transport over TCP. The rank's own thread writes, and a thread of ours reads every socket all
 * the time, so a write waits only for the network and never for a receive. */
#include "runtime/clock.h"
#include "runtime/frame.h"
#include "runtime/rendezvous.h"
#include "runtime/socket.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* After an abort only its reason is worth waiting for, and the peer may be the one that hangs. */
#define ABORT_LINGER_S 1.0

/* Each array has an entry for every rank. */
struct tcp {
    int ranks;
    int *sockets;
    struct podsim_mailbox *mailbox;
    pthread_t reader;
    struct pollfd *polled;                  /* the reader's own */
    struct podsim_reassembly *reassemblies; /* likewise */
};

static void tcp_destroy(struct tcp *tcp)
{
    for (int peer = 0; peer < tcp->ranks; peer++) {
        if (tcp->sockets[peer] != PODSIM_NO_SOCKET)
            close(tcp->sockets[peer]);
        free(tcp->reassemblies[peer].message);
    }
    podsim_mailbox_destroy(tcp->mailbox);
    free(tcp->sockets);
    free(tcp->polled);
    free(tcp->reassemblies);
    free(tcp);
}

static struct tcp *tcp_create(int ranks)
{
    struct tcp *tcp = calloc(1, sizeof *tcp);
    if (!tcp)
        return NULL;
    tcp->sockets = calloc((size_t)ranks, sizeof *tcp->sockets);
    tcp->polled = calloc((size_t)ranks, sizeof *tcp->polled);
    tcp->reassemblies = calloc((size_t)ranks, sizeof *tcp->reassemblies);
    tcp->mailbox = podsim_mailbox_create(ranks);
    if (!tcp->sockets || !tcp->polled || !tcp->reassemblies || !tcp->mailbox) {
        tcp_destroy(tcp);
        return NULL;
    }
    tcp->ranks = ranks;
    for (int peer = 0; peer < ranks; peer++) {
        tcp->sockets[peer] = PODSIM_NO_SOCKET;
        tcp->reassemblies[peer].peer = peer;
    }
    return tcp;
}

/* Takes over a message. False if it was the peer's last. */
static bool dispatch(struct podsim_mailbox *mailbox, struct podsim_message *message)
{
    struct podsim_error reason;
    size_t shown = message->size < sizeof reason.message ? message->size : sizeof reason.message;
    switch (message->envelope.kind) {
    case PODSIM_MESSAGE_ABORT:
        podsim_fail(&reason, PODSIM_REMOTE_ABORT, "%.*s", (int)shown, message->bytes);
        podsim_mailbox_fail(mailbox, &reason);
        break;
    case PODSIM_MESSAGE_GOODBYE:
        podsim_mailbox_note_departure(mailbox, message->envelope.source);
        break;
    default:
        podsim_mailbox_put(mailbox, message);
        return true;
    }
    free(message);
    return false;
}

/* False once the peer has nothing more to send. */
static bool read_peer(struct tcp *tcp, int peer)
{
    struct podsim_message *message = NULL;
    struct podsim_error failure;
    if (podsim_frames_read(tcp->sockets[peer], &tcp->reassemblies[peer], &message, &failure))
        return !message || dispatch(tcp->mailbox, message);
    podsim_mailbox_fail(tcp->mailbox, &failure);
    return false;
}

static void *read_all_peers(void *argument)
{
    struct tcp *tcp = argument;
    for (int peer = 0; peer < tcp->ranks; peer++)
        tcp->polled[peer] = (struct pollfd){.fd = tcp->sockets[peer], .events = POLLIN};

    for (int open_peers = tcp->ranks - 1; open_peers > 0;) {
        if (poll(tcp->polled, (nfds_t)tcp->ranks, -1) < 0 && errno != EINTR) {
            struct podsim_error failure;
            podsim_fail(&failure, PODSIM_IO, "cannot watch the connections: %s", strerror(errno));
            podsim_mailbox_fail(tcp->mailbox, &failure);
            break;
        }
        for (int peer = 0; peer < tcp->ranks; peer++) {
            if (tcp->polled[peer].revents == 0 || read_peer(tcp, peer))
                continue;
            /* Tells a peer that is leaving that all it sent has come. */
            shutdown(tcp->sockets[peer], SHUT_RDWR);
            tcp->polled[peer] = (struct pollfd){.fd = PODSIM_NO_SOCKET};
            open_peers--;
        }
    }
    return NULL;
}

/* The reader blocks all signals, which belong to the application's own threads. */
static bool start_reader(struct tcp *tcp, struct podsim_error *err)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int status = pthread_create(&tcp->reader, NULL, read_all_peers, tcp);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status == 0 ||
           podsim_fail(err, PODSIM_IO, "cannot start a thread: %s", strerror(status));
}

static bool tcp_send(struct podsim_comm *comm, int peer, struct podsim_message *message,
                     struct podsim_error *err)
{
    struct tcp *tcp = comm->state;
    double timeout_s = comm->options.timeout_s;
    bool sent = podsim_frames_write(tcp->sockets[peer], &message->envelope, message->bytes,
                                    message->size, timeout_s);
    bool late = !sent && errno == ETIMEDOUT;
    free(message);
    if (sent)
        return true;
    /* Anything more would be read as the rest of the broken frame. */
    shutdown(tcp->sockets[peer], SHUT_WR);
    if (late)
        return podsim_fail(err, PODSIM_TIMEOUT, "timed out after %g s sending to rank %d",
                           timeout_s, peer);
    return podsim_fail(err, PODSIM_REMOTE_ABORT, "rank %d left, died or lost its connection", peer);
}

/* A peer that misses this message still sees the stream end. */
static void send_final(const struct tcp *tcp, enum podsim_message_kind kind, const char *text,
                       double timeout_s)
{
    struct podsim_envelope envelope = {.kind = kind};
    for (int peer = 0; peer < tcp->ranks; peer++) {
        if (tcp->sockets[peer] == PODSIM_NO_SOCKET)
            continue;
        podsim_frames_write(tcp->sockets[peer], &envelope, text, strlen(text), timeout_s);
        shutdown(tcp->sockets[peer], SHUT_WR);
    }
}

static void tcp_abort(struct podsim_comm *comm, const struct podsim_error *reason)
{
    send_final(comm->state, PODSIM_MESSAGE_ABORT, reason->message, 0);
}

/* Closing a socket with bytes unread resets it, which can lose what we sent. So first wait for the
 * peers to hang up, which ends the reader. */
static void stop_reader(const struct tcp *tcp, double linger_s)
{
    struct timespec deadline = podsim_timespec(podsim_clock_s(CLOCK_REALTIME) + linger_s);
    if (pthread_timedjoin_np(tcp->reader, NULL, &deadline) == 0)
        return;
    for (int peer = 0; peer < tcp->ranks; peer++)
        if (tcp->sockets[peer] != PODSIM_NO_SOCKET)
            shutdown(tcp->sockets[peer], SHUT_RDWR);
    pthread_join(tcp->reader, NULL);
}

static void tcp_leave(struct podsim_comm *comm)
{
    if (!comm->aborted)
        send_final(comm->state, PODSIM_MESSAGE_GOODBYE, "", comm->options.timeout_s);
    stop_reader(comm->state, comm->aborted ? ABORT_LINGER_S : comm->options.timeout_s);
    tcp_destroy(comm->state);
}

static const struct podsim_transport over_tcp = {
    .name = "tcp", .send = tcp_send, .abort = tcp_abort, .leave = tcp_leave};

static bool attach(struct podsim_comm *comm, const struct podsim_listener *listener,
                   const struct podsim_address *addresses, struct podsim_error *err)
{
    struct tcp *tcp = tcp_create(comm->ranks);
    if (!tcp)
        return podsim_out_of_memory(err);
    if (!podsim_rendezvous(comm, listener, addresses, tcp->sockets, err) ||
        !start_reader(tcp, err)) {
        tcp_destroy(tcp);
        return false;
    }
    comm->transport = &over_tcp;
    comm->state = tcp;
    comm->mailbox = tcp->mailbox;
    return true;
}

struct podsim_comm *podsim_comm_create_tcp(const struct podsim_listener *listener, int rank,
                                           int ranks, const struct podsim_address *addresses,
                                           const struct podsim_comm_options *options,
                                           struct podsim_error *err)
{
    struct podsim_comm *comm = podsim_comm_allocate(rank, ranks, options, err);
    if (comm && !attach(comm, listener, addresses, err)) {
        podsim_comm_destroy(comm);
        return NULL;
    }
    return comm;
}
