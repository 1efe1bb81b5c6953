#include "runtime/socket.h"

#include "runtime/clock.h"

#include <errno.h>
#include <math.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define RETRY_PAUSE_S 0.02

enum { SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC };

struct podsim_listener {
    int socket;
};

static const char *host_of(struct podsim_address address)
{
    return address.host ? address.host : "127.0.0.1";
}

/* Free the result with freeaddrinfo. */
static struct addrinfo *resolve(struct podsim_address address, struct podsim_error *err)
{
    char port[sizeof "65535"];
    snprintf(port, sizeof port, "%d", address.port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int status = getaddrinfo(host_of(address), port, &hints, &found);
    if (status == 0)
        return found;
    podsim_fail(err, PODSIM_IO, "cannot resolve %s: %s", host_of(address), gai_strerror(status));
    return NULL;
}

static void enable(int socket, int level, int option)
{
    int on = 1;
    setsockopt(socket, level, option, &on, sizeof on);
}

static int close_with_errno(int socket, int cause)
{
    close(socket);
    errno = cause;
    return PODSIM_NO_SOCKET;
}

bool podsim_socket_would_wait(void)
{
    return errno == EAGAIN || errno == EINTR;
}

static bool await(int socket, short events, double deadline_s)
{
    struct pollfd polled = {.fd = socket, .events = events};
    int ready = 0;
    do {
        struct timespec left = podsim_timespec(fmax(deadline_s - podsim_now_s(), 0));
        ready = ppoll(&polled, 1, &left, NULL);
    } while (ready < 0 && errno == EINTR);
    if (ready == 0)
        errno = ETIMEDOUT;
    return ready > 0;
}

static int listen_on(const struct addrinfo *place)
{
    int listening = socket(place->ai_family, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (listening < 0)
        return PODSIM_NO_SOCKET;
    enable(listening, SOL_SOCKET, SO_REUSEADDR);
    if (bind(listening, place->ai_addr, place->ai_addrlen) < 0 || listen(listening, SOMAXCONN) < 0)
        return close_with_errno(listening, errno);
    return listening;
}

struct podsim_listener *podsim_listener_create(struct podsim_address address,
                                               struct podsim_error *err)
{
    struct addrinfo *place = resolve(address, err);
    if (!place)
        return NULL;
    int listening = listen_on(place);
    if (listening < 0)
        podsim_fail(err, PODSIM_IO, "cannot listen on %s port %d: %s", host_of(address),
                    address.port, strerror(errno));
    freeaddrinfo(place);
    if (listening < 0)
        return NULL;

    struct podsim_listener *listener = malloc(sizeof *listener);
    if (!listener) {
        close(listening);
        podsim_out_of_memory(err);
        return NULL;
    }
    listener->socket = listening;
    return listener;
}

uint16_t podsim_listener_port(const struct podsim_listener *listener)
{
    union {
        struct sockaddr_in6 v6;
        struct sockaddr_in v4;
        struct sockaddr any;
    } name = {0};
    socklen_t size = sizeof name;
    getsockname(listener->socket, &name.any, &size);
    return ntohs(name.any.sa_family == AF_INET6 ? name.v6.sin6_port : name.v4.sin_port);
}

void podsim_listener_destroy(struct podsim_listener *listener)
{
    if (!listener)
        return;
    close(listener->socket);
    free(listener);
}

static int connect_once(const struct addrinfo *place, double deadline_s)
{
    int connection = socket(place->ai_family, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (connection < 0)
        return PODSIM_NO_SOCKET;
    enable(connection, IPPROTO_TCP, TCP_NODELAY);
    int outcome = 0;
    socklen_t size = sizeof outcome;
    if ((connect(connection, place->ai_addr, place->ai_addrlen) < 0 && errno != EINPROGRESS) ||
        !await(connection, POLLOUT, deadline_s) ||
        getsockopt(connection, SOL_SOCKET, SO_ERROR, &outcome, &size) < 0)
        return close_with_errno(connection, errno);
    return outcome == 0 ? connection : close_with_errno(connection, outcome);
}

int podsim_socket_connect(struct podsim_address address, double timeout_s, struct podsim_error *err)
{
    struct addrinfo *place = resolve(address, err);
    if (!place)
        return PODSIM_NO_SOCKET;
    double deadline_s = podsim_now_s() + timeout_s;
    struct timespec pause = podsim_timespec(RETRY_PAUSE_S);
    int connection = connect_once(place, deadline_s);
    while (connection < 0 && errno == ECONNREFUSED && podsim_now_s() < deadline_s) {
        nanosleep(&pause, NULL);
        connection = connect_once(place, deadline_s);
    }
    if (connection < 0)
        podsim_fail(err, errno == ECONNREFUSED || errno == ETIMEDOUT ? PODSIM_TIMEOUT : PODSIM_IO,
                    "cannot connect to %s port %d: %s", host_of(address), address.port,
                    strerror(errno));
    freeaddrinfo(place);
    return connection;
}

int podsim_socket_accept(const struct podsim_listener *listener, double timeout_s)
{
    double deadline_s = podsim_now_s() + timeout_s;
    while (await(listener->socket, POLLIN, deadline_s)) {
        int connection = accept4(listener->socket, NULL, NULL, SOCKET_FLAGS);
        if (connection >= 0) {
            enable(connection, IPPROTO_TCP, TCP_NODELAY);
            return connection;
        }
        if (!podsim_socket_would_wait() && errno != ECONNABORTED)
            break;
    }
    return PODSIM_NO_SOCKET;
}

/* Drops up to `count` bytes from the front of a part, and returns how many are left to drop. */
static size_t consume(struct iovec *part, size_t count)
{
    size_t dropped = count < part->iov_len ? count : part->iov_len;
    if (dropped > 0)
        *part = (struct iovec){(char *)part->iov_base + dropped, part->iov_len - dropped};
    return count - dropped;
}

bool podsim_socket_write(int socket, const void *head, size_t head_size, const void *body,
                         size_t body_size, double timeout_s)
{
    struct iovec parts[] = {{(void *)head, head_size}, {(void *)body, body_size}};
    struct msghdr packet = {.msg_iov = parts, .msg_iovlen = 2};
    while (parts[0].iov_len + parts[1].iov_len > 0) {
        ssize_t written = sendmsg(socket, &packet, MSG_NOSIGNAL);
        if (written >= 0)
            consume(&parts[1], consume(&parts[0], (size_t)written));
        else if (!podsim_socket_would_wait() || !await(socket, POLLOUT, podsim_now_s() + timeout_s))
            return false;
    }
    return true;
}

bool podsim_socket_read(int socket, void *bytes, size_t size, double timeout_s)
{
    double deadline_s = podsim_now_s() + timeout_s;
    for (struct iovec rest = {bytes, size}; rest.iov_len > 0;) {
        ssize_t count = recv(socket, rest.iov_base, rest.iov_len, 0);
        if (count == 0)
            errno = ECONNRESET;
        if (count > 0)
            consume(&rest, (size_t)count);
        else if (!podsim_socket_would_wait() || !await(socket, POLLIN, deadline_s))
            return false;
    }
    return true;
}
