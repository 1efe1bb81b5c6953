#include "analysis/study/workers.h"

#include "sim/plugin/watchdog.h"
#include "support/document.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MS = 100, READ_BYTES = 1 << 16, OUT_OF_MEMORY_EXIT = 3, POLICY_EXIT = 4 };

struct worker {
    pid_t process;
    int pipe;
    size_t tag;
    struct byte_buffer received;
};

/* Follows the reply, and shows that it is whole. */
struct trailer {
    struct podsim_error err;
    size_t reply_size;
};

void reply_with_document(struct byte_buffer *reply, const json_t *document)
{
    size_t size = 0;
    char *text = document_text(document, &size);
    *reply = (struct byte_buffer){(unsigned char *)text, size, .capacity = size};
}

json_t *document_in_reply(const struct byte_buffer *reply)
{
    return json_loadb((const char *)reply->bytes, reply->size, 0, NULL);
}

int available_cores(void)
{
    cpu_set_t cores;
    long count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                                 : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)CLAMP(count, 1, MAX_WORKERS);
}

/* An orphan gets SIGTERM rather than SIGKILL, so that it removes a half-written file. */
static void restore_sigterm(void)
{
    sigset_t none;
    sigemptyset(&none);
    signal(SIGTERM, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static void reply_for_plugin(void *pipe, const struct podsim_error *err)
{
    const struct trailer trailer = {.err = *err};
    if (write(*(int *)pipe, &trailer, sizeof trailer) < 0)
        return;
}

static _Noreturn void work(task_function *task, void *context, int pipe)
{
    dup2(STDERR_FILENO, STDOUT_FILENO);
    watchdog_report_to(reply_for_plugin, &pipe);
    struct byte_buffer reply = {0};
    struct trailer trailer = {0};
    if (task(context, &reply, &trailer.err))
        trailer.err.status = PODSIM_OK;
    trailer.reply_size = reply.size;
    PUT(&reply, trailer);
    fflush(stdout);
    FILE *stream = checked(fdopen(pipe, "w"));
    fwrite(reply.bytes, 1, reply.size, stream);
    _exit(fclose(stream) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

bool workers_start(struct workers *workers, task_function *task, void *context, size_t tag,
                   struct podsim_error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return podsim_fail(err, PODSIM_IO, "cannot open a pipe: %s", strerror(errno));
    fflush(NULL);
    pid_t process = fork_dependant(SIGTERM);
    if (process == 0) {
        restore_sigterm();
        close(ends[0]);
        for (size_t i = 0; i < workers->busy.count; i++)
            close(workers->busy.items[i].pipe);
        work(task, context, ends[1]);
    }
    if (process < 0) {
        podsim_fail(err, PODSIM_IO, "cannot start a process: %s", strerror(errno));
        close(ends[0]);
    } else {
        APPEND(workers->busy, (struct worker){process, ends[0], .tag = tag});
    }
    close(ends[1]);
    return process > 0;
}

static int reap(const struct worker *worker)
{
    close(worker->pipe);
    return wait_for_child(worker->process);
}

static bool take_trailer(struct byte_buffer *reply, struct podsim_error *err)
{
    struct trailer trailer;
    if (reply->size < sizeof trailer)
        return false;
    reply->size -= sizeof trailer;
    memcpy(&trailer, reply->bytes + reply->size, sizeof trailer);
    if (trailer.reply_size != reply->size)
        return false;
    *err = trailer.err;
    return true;
}

static void explain_death(int status, struct podsim_error *err)
{
    if (WIFSIGNALED(status))
        podsim_fail(err, PODSIM_INTERNAL, "its process ended early: %s%s",
                    strsignal(WTERMSIG(status)),
                    WTERMSIG(status) == SIGKILL ? ", perhaps for a lack of memory" : "");
    else if (WEXITSTATUS(status) == POLICY_EXIT)
        podsim_fail(err, PODSIM_ILLEGAL_DECISION, "a plug-in crashed or stalled");
    else if (WEXITSTATUS(status) == OUT_OF_MEMORY_EXIT)
        podsim_fail(err, PODSIM_NO_MEMORY, "its process ran out of memory");
    else
        podsim_fail(err, PODSIM_INTERNAL, "its process ended early, with exit status %d",
                    WEXITSTATUS(status));
}

/* False at the end of the reply. */
static bool receive(struct worker *worker)
{
    struct byte_buffer *buffer = &worker->received;
    buffer->bytes = reserve(buffer->bytes, &buffer->capacity, buffer->size + READ_BYTES, 1);
    ssize_t size = read(worker->pipe, buffer->bytes + buffer->size, READ_BYTES);
    if (size > 0)
        buffer->size += size;
    return size > 0 || (size < 0 && errno == EINTR);
}

bool workers_await(struct workers *workers, struct task_result *out)
{
    struct pollfd pipes[MAX_WORKERS];
    for (size_t i = 0; i < workers->busy.count; i++)
        pipes[i] = (struct pollfd){.fd = workers->busy.items[i].pipe, .events = POLLIN};
    if (poll(pipes, workers->busy.count, POLL_MS) <= 0)
        return false;
    for (size_t i = 0; i < workers->busy.count; i++) {
        struct worker *worker = &workers->busy.items[i];
        if (!pipes[i].revents || receive(worker))
            continue;
        int status = reap(worker);
        *out = (struct task_result){.tag = worker->tag, .reply = worker->received};
        if (!take_trailer(&out->reply, &out->err))
            explain_death(status, &out->err);
        memmove(worker, worker + 1, (--workers->busy.count - i) * sizeof *worker);
        return true;
    }
    return false;
}

void workers_release(struct workers *workers)
{
    for (size_t i = 0; i < workers->busy.count; i++)
        kill(workers->busy.items[i].process, SIGTERM);
    for (size_t i = 0; i < workers->busy.count; i++) {
        reap(&workers->busy.items[i]);
        free(workers->busy.items[i].received.bytes);
    }
    free(workers->busy.items);
    *workers = (struct workers){0};
}
