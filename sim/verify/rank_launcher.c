#include "sim/verify/rank_launcher.h"

#include "sim/plugin/watchdog.h"
#include "support/memory.h"
#include "support/process.h"

#include <errno.h>
#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A thousand default stacks would reserve 8 GiB. */
enum { STACK_BYTES = 1 << 20 };

bool rank_launcher_fits(enum transport transport, int ranks, struct podsim_error *err)
{
    bool threaded = transport == TRANSPORT_THREADS;
    int limit = threaded ? MAX_THREADS : MAX_PROCESSES;
    if (ranks > limit)
        return podsim_fail(err, PODSIM_INVALID, "a real run %s takes at most %d ranks, not %d",
                           threaded ? "on threads" : "over TCP", limit, ranks);
    return true;
}

static void run_rank(const struct rank_launcher *launcher, struct podsim_comm *comm,
                     struct podsim_error *outcome)
{
    if (launcher->work(comm, launcher->context, outcome))
        outcome->status = PODSIM_OK;
    podsim_comm_destroy(comm);
}

struct worker {
    const struct rank_launcher *launcher;
    struct podsim_comm *comm;
    struct podsim_error *outcome;
    pthread_t thread;
};

static void *thread_main(void *argument)
{
    struct worker *worker = argument;
    run_rank(worker->launcher, worker->comm, worker->outcome);
    return NULL;
}

static bool start_thread(struct worker *worker, struct podsim_error *err)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int status = pthread_create(&worker->thread, &attributes, thread_main, worker);
    pthread_attr_destroy(&attributes);
    return status == 0 ||
           podsim_fail(err, PODSIM_IO, "cannot start a thread: %s", strerror(status));
}

static bool run_threads(const struct rank_launcher *launcher, struct podsim_error *outcomes,
                        struct podsim_error *err)
{
    struct podsim_comm *comms[MAX_THREADS];
    if (!podsim_comm_create_threads(launcher->ranks, &launcher->options, comms, err))
        return false;
    g_autofree struct worker *workers = allocate(launcher->ranks, sizeof *workers);
    int started = 0;
    for (; started < launcher->ranks; started++) {
        workers[started] = (struct worker){
            .launcher = launcher, .comm = comms[started], .outcome = &outcomes[started]};
        if (!start_thread(&workers[started], err))
            break;
    }
    for (int rank = started; rank < launcher->ranks; rank++) {
        podsim_comm_abort(comms[rank], "it has no thread");
        podsim_comm_destroy(comms[rank]);
    }
    for (int rank = 0; rank < started; rank++)
        pthread_join(workers[rank].thread, NULL);
    return started == launcher->ranks;
}

/* All ports are open before the first fork, so no other program can take one in between. */
struct process_group {
    const struct rank_launcher *launcher;
    struct podsim_listener *listeners[MAX_PROCESSES];
    struct podsim_address addresses[MAX_PROCESSES];
    struct podsim_error *outcomes; /* shared */
    pid_t children[MAX_PROCESSES];
    int forked;
};

static bool open_ports(struct process_group *group, struct podsim_error *err)
{
    for (int rank = 0; rank < group->launcher->ranks; rank++) {
        group->listeners[rank] = podsim_listener_create((struct podsim_address){0}, err);
        if (!group->listeners[rank])
            return false;
        group->addresses[rank].port = podsim_listener_port(group->listeners[rank]);
    }
    return true;
}

static void close_ports(struct process_group *group)
{
    for (int rank = 0; rank < group->launcher->ranks; rank++)
        podsim_listener_destroy(group->listeners[rank]);
}

static void keep_error(void *outcome, const struct podsim_error *err)
{
    *(struct podsim_error *)outcome = *err;
}

/* Leaves by _exit, since the parent's buffers and exit handlers are not the child's to run. */
static _Noreturn void child_main(struct process_group *group, int rank)
{
    const struct rank_launcher *launcher = group->launcher;
    struct podsim_error *outcome = &group->outcomes[rank];
    watchdog_report_to(keep_error, outcome);
    struct podsim_comm *comm =
        podsim_comm_create_tcp(group->listeners[rank], rank, launcher->ranks, group->addresses,
                               &launcher->options, outcome);
    close_ports(group);
    if (comm)
        run_rank(launcher, comm, outcome);
    _exit(EXIT_SUCCESS);
}

static bool start_children(struct process_group *group, struct podsim_error *err)
{
    for (; group->forked < group->launcher->ranks; group->forked++) {
        /* This stands unless the child survives to overwrite it. */
        podsim_fail(&group->outcomes[group->forked], PODSIM_IO, "the process of rank %d died",
                    group->forked);
        pid_t child = fork_dependant(SIGKILL);
        if (child < 0)
            return podsim_fail(err, PODSIM_IO, "cannot start a process: %s", strerror(errno));
        if (child == 0)
            child_main(group, group->forked);
        group->children[group->forked] = child;
    }
    return true;
}

static bool run_processes(const struct rank_launcher *launcher, struct podsim_error *outcomes,
                          struct podsim_error *err)
{
    size_t size = launcher->ranks * sizeof *outcomes;
    struct process_group group = {.launcher = launcher, .outcomes = shared_allocate(size)};
    bool started = open_ports(&group, err) && start_children(&group, err);
    close_ports(&group);
    for (int rank = 0; rank < group.forked; rank++) {
        if (!started)
            kill(group.children[rank], SIGKILL);
        wait_for_child(group.children[rank]);
    }
    memcpy(outcomes, group.outcomes, size);
    shared_free(group.outcomes, size);
    return started;
}

bool rank_launcher_run(const struct rank_launcher *launcher, struct podsim_error *outcomes,
                       struct podsim_error *err)
{
    if (!rank_launcher_fits(launcher->transport, launcher->ranks, err))
        return false;
    return launcher->transport == TRANSPORT_THREADS ? run_threads(launcher, outcomes, err)
                                                    : run_processes(launcher, outcomes, err);
}
