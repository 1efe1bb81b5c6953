#include "sim/plugin/subprocess.h"

#include "runtime/clock.h"
#include "sim/plugin/watchdog.h"
#include "support/memory.h"
#include "support/process.h"
#include "support/quantity.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_LINE_MIB = 16, READ_BYTES = 1 << 16, POLL_MS = 50, NOT_FOUND = 127 };

static const char blanks[] = " \t\r\n";

struct subprocess {
    pid_t supervisor; /* leads the group */
    pid_t pid;        /* 0 once it has ended */
    int status;
    int input[2]; /* holding the read end too prevents SIGPIPE */
    int output;   /* -1 once it is closed */
    double spent_s;
    double counted_s; /* up to when, by the clock */
    GString *received;
    size_t consumed;
};

/* Kills the group once podsim is gone, even by SIGKILL. */
static _Noreturn void supervise(pid_t parent)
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
static int spawn(struct subprocess *sub, const char *command, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, sub->input[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    /* Its group is in the background, and would be stopped for writing to some terminals. */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTTOU);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setpgroup(&attributes, sub->supervisor);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    char *const words[] = {(char *)"sh", (char *)"-c", (char *)command, NULL};
    int failure = posix_spawn(&sub->pid, "/bin/sh", &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* Returns an errno. */
static int launch(struct subprocess *sub, const char *command)
{
    signal(SIGCHLD, SIG_DFL); /* a launcher that ignores it would hide how the command ends */
    pid_t parent = getpid();
    sub->supervisor = fork();
    if (sub->supervisor == 0)
        supervise(parent);
    int output[2];
    if (sub->supervisor < 0 || setpgid(sub->supervisor, sub->supervisor) != 0 ||
        pipe2(sub->input, O_CLOEXEC) != 0 || fcntl(sub->input[1], F_SETFL, O_NONBLOCK) != 0 ||
        pipe2(output, O_CLOEXEC) != 0)
        return errno;
    sub->output = output[0];
    int failure = spawn(sub, command, output[1]);
    close(output[1]);
    return failure;
}

void subprocess_reset_timeout(struct subprocess *sub)
{
    sub->spent_s = 0;
    sub->counted_s = podsim_now_s();
}

struct subprocess *subprocess_start(const char *command, struct podsim_error *err)
{
    struct subprocess *sub = allocate(1, sizeof *sub);
    *sub = (struct subprocess){.input = {-1, -1}, .output = -1, .received = g_string_new("")};
    int failure = launch(sub, command);
    subprocess_reset_timeout(sub);
    if (failure == 0)
        return sub;
    podsim_fail(err, PODSIM_IO, "cannot be started: %s", strerror(failure));
    subprocess_destroy(sub);
    return NULL;
}

/* A long gap counts for little: podsim was suspended, or busy itself. */
static bool has_time_left(struct subprocess *sub)
{
    double now_s = podsim_now_s();
    sub->spent_s += fmin(now_s - sub->counted_s, 4e-3 * POLL_MS);
    sub->counted_s = now_s;
    return sub->spent_s < watchdog_limit_s();
}

static bool has_ended(struct subprocess *sub)
{
    if (sub->pid > 0 && waitpid(sub->pid, &sub->status, WNOHANG) != 0)
        sub->pid = 0;
    return sub->pid == 0;
}

static bool report_exit(const struct subprocess *sub, const char *when, struct podsim_error *err)
{
    int status = sub->status;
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

/* Waits a moment for output, or for room in its input. Returns whether either came. */
static bool poll_once(struct subprocess *sub, bool writing)
{
    struct pollfd ends[] = {{sub->output, POLLIN, 0}, {writing ? sub->input[1] : -1, POLLOUT, 0}};
    bool is_ending = sub->output < 0;
    if (poll(ends, LENGTH(ends), is_ending ? 1 : POLL_MS) <= 0)
        return false;
    if (!ends[0].revents)
        return true;
    char bytes[READ_BYTES];
    ssize_t size = read(sub->output, bytes, sizeof bytes);
    if (size > 0)
        g_string_append_len(sub->received, bytes, size);
    else if (size == 0 || errno != EINTR)
        close_end(&sub->output);
    return true;
}

static bool await(struct subprocess *sub, bool writing, struct podsim_error *err)
{
    /* What it wrote before it ended is still read. */
    if (!poll_once(sub, writing) && has_ended(sub) && !poll_once(sub, writing))
        return report_exit(sub, "before the run was over", err);
    if (sub->received->len - sub->consumed > (size_t)MAX_LINE_MIB << 20)
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "wrote over %d MiB %s", MAX_LINE_MIB,
                           writing ? "without reading its input" : "without ending a line");
    if (has_time_left(sub))
        return true;
    if (sub->output < 0)
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "closed its standard output");
    return podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                       "did not %s within %s; %s, and if it is only slow, raise --policy-timeout",
                       writing ? "read its input" : "decide", show_time(watchdog_limit_s()).text,
                       writing ? "it must read every answer" : "it must flush each line");
}

bool subprocess_write(struct subprocess *sub, const char *bytes, size_t size,
                      struct podsim_error *err)
{
    while (size > 0) {
        ssize_t written = write(sub->input[1], bytes, size);
        if (written > 0) {
            bytes += written;
            size -= written;
        } else if (!await(sub, true, err)) {
            return false;
        }
    }
    return true;
}

const char *subprocess_read_line(struct subprocess *sub, size_t *length, struct podsim_error *err)
{
    for (size_t searched = 0;;) {
        if (searched == 0)
            sub->consumed += strspn(sub->received->str + sub->consumed, blanks);
        char *line = sub->received->str + sub->consumed;
        size_t size = sub->received->len - sub->consumed;
        char *end = memchr(line + searched, '\n', size - searched);
        if (end) {
            *end = '\0';
            *length = end - line;
            sub->consumed += *length + 1;
            return line;
        }
        searched = size;
        if (sub->consumed > 0)
            g_string_erase(sub->received, 0, (gssize)sub->consumed);
        sub->consumed = 0;
        if (!await(sub, false, err))
            return NULL;
    }
}

bool subprocess_has_more_output(const struct subprocess *sub)
{
    return sub->consumed + strspn(sub->received->str + sub->consumed, blanks) < sub->received->len;
}

bool subprocess_finish(struct subprocess *sub, struct podsim_error *err)
{
    close_end(&sub->input[1]);
    subprocess_reset_timeout(sub);
    while (!has_ended(sub)) {
        if (!has_time_left(sub))
            return podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                               "did not exit within %s of the end of its input",
                               show_time(watchdog_limit_s()).text);
        g_string_truncate(sub->received, 0);
        sub->consumed = 0;
        poll_once(sub, false);
    }
    return sub->status == 0 || report_exit(sub, "at the end of its input", err);
}

static void reap(pid_t pid)
{
    if (pid <= 0)
        return;
    kill(pid, SIGKILL); /* it may have left the group */
    wait_for_child(pid);
}

void subprocess_destroy(struct subprocess *sub)
{
    if (!sub)
        return;
    if (sub->supervisor > 0)
        kill(-sub->supervisor, SIGKILL);
    reap(sub->pid);
    reap(sub->supervisor);
    close_end(&sub->input[0]);
    close_end(&sub->input[1]);
    close_end(&sub->output);
    g_string_free(sub->received, TRUE);
    free(sub);
}
