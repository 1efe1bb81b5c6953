#include "sim/plugin/child.h"

#include "sim/plugin/watchdog.h"
#include "support/memory.h"
#include "support/process.h"
#include "support/quantity.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_LINE_MIB = 16, READ_BYTES = 1 << 16, GLANCE_MS = 50, NOT_FOUND = 127 };

static const char blanks[] = " \t\r\n";

struct child {
    pid_t keeper;  /* leads the group */
    pid_t process; /* 0 once it has ended */
    int status;
    int input[2]; /* holding its end too spares us SIGPIPE */
    int output;   /* -1 once it is closed */
    double spent_s;
    double counted_s; /* up to when, by the clock */
    LIST(char) heard; /* followed by a NUL */
    size_t taken;
};

/* Kills the group once podsim is gone, even by SIGKILL. */
static _Noreturn void keep(pid_t parent)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    if (setpgid(0, 0) != 0)
        _exit(EXIT_FAILURE);
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    while (getppid() == parent)
        sigwaitinfo(&all, NULL);
    kill(0, SIGKILL);
    _exit(EXIT_FAILURE);
}

/* Returns an errno. */
static int spawn(struct child *child, const char *command, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, child->input[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    /* Its group is in the background, and would be stopped for writing to some terminals. */
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGTTOU);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setpgroup(&attributes, child->keeper);
    posix_spawnattr_setsigmask(&attributes, &held);
    char *const words[] = {(char *)"sh", (char *)"-c", (char *)command, NULL};
    int failure = posix_spawn(&child->process, "/bin/sh", &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* Returns an errno. */
static int launch(struct child *child, const char *command)
{
    signal(SIGCHLD, SIG_DFL); /* a launcher that ignores it would hide how the command ends */
    pid_t parent = getpid();
    child->keeper = fork();
    if (child->keeper == 0)
        keep(parent);
    int output[2];
    if (child->keeper < 0 || setpgid(child->keeper, child->keeper) != 0 ||
        pipe2(child->input, O_CLOEXEC) != 0 || fcntl(child->input[1], F_SETFL, O_NONBLOCK) != 0 ||
        pipe2(output, O_CLOEXEC) != 0)
        return errno;
    child->output = output[0];
    int failure = spawn(child, command, output[1]);
    close(output[1]);
    return failure;
}

static double clock_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void child_renew_time(struct child *child)
{
    child->spent_s = 0;
    child->counted_s = clock_s();
}

struct child *child_start(const char *command, struct podsim_error *err)
{
    struct child *child = allocate(1, sizeof *child);
    *child = (struct child){.input = {-1, -1}, .output = -1};
    child->heard.items = reserve(NULL, &child->heard.capacity, READ_BYTES + 1, 1);
    child->heard.items[0] = '\0';
    int failure = launch(child, command);
    child_renew_time(child);
    if (failure == 0)
        return child;
    podsim_fail(err, PODSIM_IO, "cannot be started: %s", strerror(failure));
    child_destroy(child);
    return NULL;
}

/* A long gap counts for little: podsim was suspended, or busy itself. */
static bool has_time_left(struct child *child)
{
    double now_s = clock_s();
    child->spent_s += fmin(now_s - child->counted_s, 4e-3 * GLANCE_MS);
    child->counted_s = now_s;
    return child->spent_s < watchdog_limit_s();
}

static bool has_ended(struct child *child)
{
    if (child->process > 0 && waitpid(child->process, &child->status, WNOHANG) != 0)
        child->process = 0;
    return child->process == 0;
}

static bool tell_end(const struct child *child, const char *when, struct podsim_error *err)
{
    int status = child->status;
    /* The shell turns a signal into a status. */
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
    if (number > 0 && number < SIGRTMIN)
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "was ended by a signal (%s) %s",
                           strsignal(number), when);
    return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "exited with status %d %s%s",
                       WEXITSTATUS(status), when,
                       WEXITSTATUS(status) == NOT_FOUND ? "; the shell did not find it" : "");
}

static void close_end(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* Waits a moment for it to say something, or for room in its input. Returns whether either came. */
static bool glance(struct child *child, bool writing)
{
    struct pollfd ends[] = {{child->output, POLLIN, 0},
                            {writing ? child->input[1] : -1, POLLOUT, 0}};
    bool is_ending = child->output < 0;
    if (poll(ends, LENGTH(ends), is_ending ? 1 : GLANCE_MS) <= 0)
        return false;
    if (!ends[0].revents)
        return true;
    child->heard.items =
        reserve(child->heard.items, &child->heard.capacity, child->heard.count + READ_BYTES + 1, 1);
    ssize_t size = read(child->output, child->heard.items + child->heard.count, READ_BYTES);
    if (size > 0)
        child->heard.count += size;
    else if (size == 0 || errno != EINTR)
        close_end(&child->output);
    child->heard.items[child->heard.count] = '\0';
    return true;
}

static bool await(struct child *child, bool writing, struct podsim_error *err)
{
    /* What it wrote before it ended is still read. */
    if (!glance(child, writing) && has_ended(child) && !glance(child, writing))
        return tell_end(child, "before the run was over", err);
    if (child->heard.count - child->taken > (size_t)MAX_LINE_MIB << 20)
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "wrote over %d MiB %s", MAX_LINE_MIB,
                           writing ? "without reading its input" : "without ending a line");
    if (has_time_left(child))
        return true;
    if (child->output < 0)
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "closed its standard output");
    return podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                       "did not %s within %s; %s, and if it is only slow, raise --policy-timeout",
                       writing ? "read its input" : "decide", show_time(watchdog_limit_s()).text,
                       writing ? "it must read every answer" : "it must flush each line");
}

bool child_write(struct child *child, const char *bytes, size_t size, struct podsim_error *err)
{
    while (size > 0) {
        ssize_t written = write(child->input[1], bytes, size);
        if (written > 0) {
            bytes += written;
            size -= written;
        } else if (!await(child, true, err)) {
            return false;
        }
    }
    return true;
}

static void drop_taken(struct child *child)
{
    child->heard.count -= child->taken;
    memmove(child->heard.items, child->heard.items + child->taken, child->heard.count + 1);
    child->taken = 0;
}

const char *child_read_line(struct child *child, size_t *length, struct podsim_error *err)
{
    for (size_t searched = 0;;) {
        if (searched == 0)
            child->taken += strspn(child->heard.items + child->taken, blanks);
        char *line = child->heard.items + child->taken;
        size_t size = child->heard.count - child->taken;
        char *end = memchr(line + searched, '\n', size - searched);
        if (end) {
            *end = '\0';
            *length = end - line;
            child->taken += *length + 1;
            return line;
        }
        searched = size;
        if (child->taken > 0)
            drop_taken(child);
        if (!await(child, false, err))
            return NULL;
    }
}

bool child_has_said_more(const struct child *child)
{
    return child->taken + strspn(child->heard.items + child->taken, blanks) < child->heard.count;
}

bool child_finish(struct child *child, struct podsim_error *err)
{
    close_end(&child->input[1]);
    child_renew_time(child);
    while (!has_ended(child)) {
        if (!has_time_left(child))
            return podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                               "did not exit within %s of the end of its input",
                               show_time(watchdog_limit_s()).text);
        child->heard.count = child->taken = 0;
        glance(child, false);
    }
    return child->status == 0 || tell_end(child, "at the end of its input", err);
}

static void reap(pid_t process)
{
    if (process <= 0)
        return;
    kill(process, SIGKILL); /* it may have left the group */
    wait_for_child(process);
}

void child_destroy(struct child *child)
{
    if (!child)
        return;
    if (child->keeper > 0)
        kill(-child->keeper, SIGKILL);
    reap(child->process);
    reap(child->keeper);
    close_end(&child->input[0]);
    close_end(&child->input[1]);
    close_end(&child->output);
    free(child->heard.items);
    free(child);
}
