/* Not GLib: it cannot replace several streamed files together, or clean up after a signal. */
#include "support/atomic_file.h"

#include "support/document.h"
#include "support/memory.h"
#include "support/path.h"
#include "support/sanitize.h"
#include "support/temporary_file.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 16 };

struct atomic_file {
    struct atomic_file *next;         /* in its batch */
    struct atomic_file *next_pending; /* in the process */
    pid_t owner;                      /* a forked child must leave the file alone */
    char *path;
    char *folder;
    struct temporary_file temporary;
    int failure; /* the first errno, which stdio would forget */
    FILE *stream;
    char buffer[BUFFER_BYTES];
};

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU};

/* Changes only while those signals are held. */
static struct atomic_file *pending;

static sigset_t hold_signals(void)
{
    sigset_t held;
    sigset_t before;
    sigemptyset(&held);
    for (size_t i = 0; i < LENGTH(fatal_signals); i++)
        sigaddset(&held, fatal_signals[i]);
    sigprocmask(SIG_BLOCK, &held, &before);
    return before;
}

void atomic_files_abandon(void)
{
    for (const struct atomic_file *file = pending; file; file = file->next_pending)
        if (file->owner == getpid() && file->temporary.path)
            unlink(file->temporary.path);
}

static void clean_up_and_die(int number)
{
    atomic_files_abandon();
    signal(number, SIG_DFL);
    raise(number);
}

/* Again in a forked child, which may have put the signals back to their defaults. */
static void guard_process(void)
{
    static pid_t guarded;
    if (guarded == getpid())
        return;
    if (!guarded)
        atexit(atomic_files_abandon);
    guarded = getpid();
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is a failed write like any other */
    for (size_t i = 0; i < LENGTH(fatal_signals); i++) {
        struct sigaction action;
        if (sigaction(fatal_signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action.sa_handler = clean_up_and_die;
            sigaction(fatal_signals[i], &action, NULL);
        }
    }
}

static bool cannot_write(const char *path, const char *cause, struct podsim_error *err)
{
    return podsim_fail(err, PODSIM_IO, "cannot write %s: %s", sanitize_path(path).text, cause);
}

static bool make_parents(const char *path, struct podsim_error *err)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return g_mkdir_with_parents(folder, 0777) == 0 ||
           podsim_fail(err, PODSIM_IO, "cannot make the folder %s: %s", sanitize_path(folder).text,
                       strerror(errno));
}

/* A rename would replace a link or a device, and would fail on a folder when it is too late. */
static bool find_place(struct atomic_file *file, struct podsim_error *err)
{
    struct stat status;
    if (stat(file->path, &status) != 0)
        return make_parents(file->path, err);
    if (!S_ISREG(status.st_mode))
        return cannot_write(
            file->path, S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a plain file", err);
    bool is_link = lstat(file->path, &status) == 0 && S_ISLNK(status.st_mode);
    if (is_link &&
        (is_same_file(file->path, "/dev/stdout") || is_same_file(file->path, "/dev/stderr")))
        return cannot_write(file->path, "it is the command's own output", err);
    char *real = is_link ? realpath(file->path, NULL) : NULL;
    if (real) {
        free(file->path);
        file->path = real;
    }
    return true;
}

static bool create_temporary(struct atomic_file *file, bool sweeps, struct podsim_error *err)
{
    file->folder = g_path_get_dirname(file->path);
    file->owner = getpid();
    if (sweeps)
        temporaries_sweep(file->folder);
    return temporary_create(file->folder, &file->temporary) ||
           cannot_write(file->path, strerror(errno), err);
}

static ssize_t write_bytes(void *cookie, const char *bytes, size_t size)
{
    struct atomic_file *file = cookie;
    for (size_t done = 0; done < size && !file->failure && file->owner == getpid();) {
        ssize_t written = write(file->temporary.descriptor, bytes + done, size - done);
        if (written >= 0)
            done += written;
        else if (errno != EINTR)
            file->failure = errno;
    }
    return (ssize_t)size;
}

static void open_stream(struct atomic_file *file)
{
    file->stream = checked(fopencookie(file, "w", (cookie_io_functions_t){.write = write_bytes}));
    setvbuf(file->stream, file->buffer, _IOFBF, sizeof file->buffer);
    __fsetlocking(file->stream, FSETLOCKING_BYCALLER);
}

static void free_file(struct atomic_file *file)
{
    free(file->temporary.path);
    g_free(file->folder);
    free(file->path);
    free(file);
}

FILE *atomic_files_add(struct atomic_files *files, const char *folder, const char *name,
                       struct podsim_error *err)
{
    guard_process();
    struct atomic_file *file = allocate(1, sizeof *file);
    file->path = path_within(folder, name);
    sigset_t before = hold_signals();
    bool created = find_place(file, err) && create_temporary(file, !files->is_one_of_many, err);
    if (created) {
        file->next_pending = pending;
        pending = file;
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (!created) {
        free_file(file);
        return NULL;
    }
    file->next = files->first;
    files->first = file;
    open_stream(file);
    return file->stream;
}

static bool write_out(struct atomic_file *file, bool syncs, struct podsim_error *err)
{
    fflush(file->stream);
    /* EINVAL means that this file system cannot sync. */
    if (syncs && !file->failure && fsync(file->temporary.descriptor) != 0 && errno != EINVAL)
        file->failure = errno;
    return !file->failure || cannot_write(file->path, strerror(file->failure), err);
}

static bool put_in_place(struct atomic_file *file, struct podsim_error *err)
{
    if (rename(file->temporary.path, file->path) != 0)
        return cannot_write(file->path, strerror(errno), err);
    g_clear_pointer(&file->temporary.path, free);
    return true;
}

bool atomic_files_commit(struct atomic_files *files, struct podsim_error *err)
{
    bool done = true;
    for (struct atomic_file *file = files->first; done && file; file = file->next)
        done = write_out(file, !files->is_one_of_many, err);

    sigset_t before = hold_signals();
    for (struct atomic_file *file = files->first; done && file; file = file->next)
        done = temporary_name(&file->temporary, file->folder) ||
               cannot_write(file->path, strerror(errno), err);
    for (struct atomic_file *file = files->first; done && file; file = file->next)
        done = put_in_place(file, err);
    atomic_files_discard(files);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return done;
}

static void forget(const struct atomic_file *file)
{
    struct atomic_file **link = &pending;
    while (*link != file)
        link = &(*link)->next_pending;
    *link = file->next_pending;
}

void atomic_files_discard(struct atomic_files *files)
{
    sigset_t before = hold_signals();
    while (files->first) {
        struct atomic_file *file = files->first;
        files->first = file->next;
        fclose(file->stream);
        close(file->temporary.descriptor);
        if (file->temporary.path)
            unlink(file->temporary.path);
        forget(file);
        free_file(file);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

bool atomic_file_save(const char *path, const json_t *document, struct podsim_error *err)
{
    struct atomic_files files = {0};
    FILE *stream = atomic_files_add(&files, NULL, path, err);
    if (!stream)
        return false;
    document_write(document, stream);
    return atomic_files_commit(&files, err);
}

bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
