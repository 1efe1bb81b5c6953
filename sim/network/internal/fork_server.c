#include "sim/network/internal/fork_server.h"

#include "sim/engine/engine.h"
#include "sim/plugin/catalog.h"
#include "sim/plugin/watchdog.h"
#include "support/memory.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* No plug-in that ends the process by itself is likely to give this status. */
enum { ANSWERED = 113 };

struct fork_server {
    pid_t server;
    int socket;
};

/* Comes before the bytes of a request, of an answer, or of an error. */
struct header {
    subsimulation *function;
    size_t size;
    size_t succeeded;
};

static bool move_all(int socket, void *bytes, size_t size, bool sending)
{
    for (char *next = bytes; size > 0;) {
        ssize_t moved =
            sending ? send(socket, next, size, MSG_NOSIGNAL) : recv(socket, next, size, 0);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            return false;
        next += moved;
        size -= moved;
    }
    return true;
}

static bool send_frame(int socket, struct header header, void *bytes)
{
    return move_all(socket, &header, sizeof header, true) &&
           move_all(socket, bytes, header.size, true);
}

static bool receive_frame(int socket, struct header *header, struct byte_buffer *buffer)
{
    if (!move_all(socket, header, sizeof *header, false))
        return false;
    buffer->bytes = reserve(buffer->bytes, &buffer->capacity, header->size, 1);
    buffer->size = header->size;
    buffer->taken = 0;
    return move_all(socket, buffer->bytes, header->size, false);
}

static void send_error(int socket, struct podsim_error *err)
{
    send_frame(socket, (struct header){.size = sizeof *err}, err);
}

static void answer_for_plugin(void *socket, const struct podsim_error *err)
{
    struct podsim_error copy = *err;
    send_error(*(int *)socket, &copy);
    _exit(ANSWERED);
}

static void answer(int socket, subsimulation *function, struct byte_buffer *request)
{
    struct podsim_error err = {0};
    pid_t child = fork_dependant(SIGKILL);
    if (child == 0) {
        watchdog_report_to(answer_for_plugin, &socket);
        struct byte_buffer reply = {0};
        if (function(request, &reply, &err))
            send_frame(socket, (struct header){.size = reply.size, .succeeded = true}, reply.bytes);
        else
            send_error(socket, &err);
        _exit(ANSWERED);
    }
    int status = child > 0 ? wait_for_child(child) : 0;
    if (child < 0)
        podsim_fail(&err, PODSIM_IO, "cannot start a simulation: %s", strerror(errno));
    else if (!WIFEXITED(status) || WEXITSTATUS(status) != ANSWERED)
        podsim_fail(&err, PODSIM_INTERNAL,
                    "a simulation ended early (%s), from a lack of memory or a bug in podsim%s",
                    WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave up",
                    catalog_user_algorithm_at(0) ? " or a plug-in" : "");
    if (err.status != PODSIM_OK)
        send_error(socket, &err);
}

/* SimGrid prints a backtrace when it aborts, which helps only those who work on podsim. */
static void silence(void)
{
    int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (null < 0)
        return;
    dup2(null, STDOUT_FILENO);
    if (!getenv("PODSIM_DEBUG"))
        dup2(null, STDERR_FILENO);
    close(null);
}

static _Noreturn void serve(int socket)
{
    silence();
    engine_start();
    struct header header;
    struct byte_buffer request = {0};
    while (receive_frame(socket, &header, &request))
        answer(socket, header.function, &request);
    _exit(EXIT_SUCCESS);
}

struct fork_server *fork_server_create(struct podsim_error *err)
{
    int ends[2];
    fflush(NULL);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        podsim_fail(err, PODSIM_IO, "cannot open a socket pair: %s", strerror(errno));
        return NULL;
    }
    pid_t server = fork_dependant(SIGKILL);
    if (server < 0)
        podsim_fail(err, PODSIM_IO, "cannot start a process: %s", strerror(errno));
    close(ends[server == 0 ? 0 : 1]);
    if (server == 0)
        serve(ends[1]);
    if (server < 0) {
        close(ends[0]);
        return NULL;
    }
    return duplicate(&(struct fork_server){server, ends[0]}, 1, sizeof(struct fork_server));
}

void fork_server_destroy(struct fork_server *fork_server)
{
    if (!fork_server)
        return;
    shutdown(fork_server->socket, SHUT_RDWR);
    close(fork_server->socket);
    wait_for_child(fork_server->server);
    free(fork_server);
}

bool subsimulate(struct fork_server *fork_server, subsimulation *function,
                 const struct byte_buffer *request, struct byte_buffer *answer,
                 struct podsim_error *err)
{
    struct header header = {.function = function, .size = request->size};
    if (!send_frame(fork_server->socket, header, request->bytes) ||
        !receive_frame(fork_server->socket, &header, answer))
        return podsim_fail(err, PODSIM_INTERNAL, "the process that runs simulations has gone");
    if (!header.succeeded)
        TAKE(answer, *err);
    return header.succeeded;
}
