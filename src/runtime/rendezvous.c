/* A rank connects to those below it, then accepts those above. A listener queues connections by
 * itself, so no rank waits for another to accept. */
#include "runtime/rendezvous.h"

#include "runtime/clock.h"
#include "runtime/frame.h"
#include "runtime/socket.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* How long an unrelated connection that sends nothing can hold up the others. */
#define HANDSHAKE_TIMEOUT_S 5.0

static bool connect_to(const struct podsim_comm *comm, int peer, struct podsim_address address,
                       int *socket, struct podsim_error *err)
{
    struct podsim_handshake handshake = {PODSIM_WIRE_MAGIC, comm->rank, comm->ranks, peer};
    struct podsim_error cause;
    *socket = podsim_socket_connect(address, comm->options.timeout_s, &cause);
    if (*socket < 0)
        return podsim_fail(err, cause.status, "rank %d does not answer: %s", peer, cause.message);
    if (!podsim_socket_write(*socket, &handshake, sizeof handshake, NULL, 0,
                             comm->options.timeout_s))
        return podsim_fail(err, PODSIM_IO, "cannot send a handshake to rank %d: %s", peer,
                           strerror(errno));
    return true;
}

/* The next connection that opens with a handshake. Others are dropped. */
static int next_connection(const struct podsim_listener *listener, double timeout_s,
                           struct podsim_handshake *handshake)
{
    double deadline_s = podsim_now_s() + timeout_s;
    do {
        int socket = podsim_socket_accept(listener, deadline_s - podsim_now_s());
        if (socket < 0)
            return PODSIM_NO_SOCKET;
        if (podsim_socket_read(socket, handshake, sizeof *handshake,
                               fmin(timeout_s, HANDSHAKE_TIMEOUT_S)) &&
            handshake->magic == PODSIM_WIRE_MAGIC)
            return socket;
        close(socket);
    } while (podsim_now_s() < deadline_s);
    errno = ETIMEDOUT;
    return PODSIM_NO_SOCKET;
}

static bool check_handshake(const struct podsim_comm *comm,
                            const struct podsim_handshake *handshake, const int *sockets,
                            struct podsim_error *err)
{
    if (handshake->ranks != comm->ranks)
        return podsim_fail(err, PODSIM_MISMATCH,
                           "ranks disagree on their number: rank %d has %d, rank %d has %d",
                           comm->rank, comm->ranks, handshake->rank, handshake->ranks);
    if (handshake->destination != comm->rank)
        return podsim_fail(err, PODSIM_MISMATCH, "rank %d has the address of rank %d for rank %d",
                           handshake->rank, comm->rank, handshake->destination);
    if (handshake->rank <= comm->rank || handshake->rank >= comm->ranks ||
        sockets[handshake->rank] != PODSIM_NO_SOCKET)
        return podsim_fail(err, PODSIM_MISMATCH, "an unexpected caller claims to be rank %d",
                           handshake->rank);
    return true;
}

/* Accepts connections, in whatever order they come, until it has that of `peer`. */
static bool accept_from(const struct podsim_comm *comm, const struct podsim_listener *listener,
                        int peer, int *sockets, struct podsim_error *err)
{
    while (sockets[peer] == PODSIM_NO_SOCKET) {
        struct podsim_handshake handshake;
        int socket = next_connection(listener, comm->options.timeout_s, &handshake);
        if (socket < 0)
            return podsim_fail(err, errno == ETIMEDOUT ? PODSIM_TIMEOUT : PODSIM_IO,
                               "rank %d did not connect: %s", peer, strerror(errno));
        if (!check_handshake(comm, &handshake, sockets, err)) {
            close(socket);
            return false;
        }
        sockets[handshake.rank] = socket;
    }
    return true;
}

bool podsim_rendezvous(const struct podsim_comm *comm, const struct podsim_listener *listener,
                       const struct podsim_address *addresses, int *sockets,
                       struct podsim_error *err)
{
    for (int peer = 0; peer < comm->rank; peer++)
        if (!connect_to(comm, peer, addresses[peer], &sockets[peer], err))
            return false;
    for (int peer = comm->rank + 1; peer < comm->ranks; peer++)
        if (!accept_from(comm, listener, peer, sockets, err))
            return false;
    return true;
}
