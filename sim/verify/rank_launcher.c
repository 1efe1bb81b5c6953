#include "sim/verify/rank_launcher.h"

#include "sim/plugin/watchdog.h"
#include "sim/verify/shared_memory.h"
#include "support/memory.h"
#include "support/process.h"

#include <errno.h>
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

static void work_and_leave(const struct rank_launcher *launcher, struct podsim_comm *comm,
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

static void *be_thread(void *argument)
{
    struct worker *worker = argument;
    work_and_leave(worker->launcher, worker->comm, worker->outcome);
    return NULL;
}

static bool start_thread(struct worker *worker, struct podsim_error *err)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int status = pthread_create(&worker->thread, &attributes, be_thread, worker);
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
    struct worker *workers = allocate(launcher->ranks, sizeof *workers);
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
    free(workers);
    return started == launcher->ranks;
}

/* All ports are open before the first fork, so no other program can take one in between. */
struct family {
    const struct rank_launcher *launcher;
    struct podsim_listener *listeners[MAX_PROCESSES];
    struct podsim_address addresses[MAX_PROCESSES];
    struct podsim_error *outcomes; /* shared */
    pid_t children[MAX_PROCESSES];
    int born;
};

static bool open_ports(struct family *family, struct podsim_error *err)
{
    for (int rank = 0; rank < family->launcher->ranks; rank++) {
        family->listeners[rank] = podsim_listener_create((struct podsim_address){0}, err);
        if (!family->listeners[rank])
            return false;
        family->addresses[rank].port = podsim_listener_port(family->listeners[rank]);
    }
    return true;
}

static void close_ports(struct family *family)
{
    for (int rank = 0; rank < family->launcher->ranks; rank++)
        podsim_listener_destroy(family->listeners[rank]);
}

static void keep_error(void *outcome, const struct podsim_error *err)
{
    *(struct podsim_error *)outcome = *err;
}

/* Leaves by _exit, since the parent's buffers and exit handlers are not the child's to run. */
static _Noreturn void be_child(struct family *family, int rank)
{
    const struct rank_launcher *launcher = family->launcher;
    struct podsim_error *outcome = &family->outcomes[rank];
    watchdog_report_to(keep_error, outcome);
    struct podsim_comm *comm =
        podsim_comm_create_tcp(family->listeners[rank], rank, launcher->ranks, family->addresses,
                               &launcher->options, outcome);
    close_ports(family);
    if (comm)
        work_and_leave(launcher, comm, outcome);
    _exit(EXIT_SUCCESS);
}

static bool start_children(struct family *family, struct podsim_error *err)
{
    for (; family->born < family->launcher->ranks; family->born++) {
        /* This stands unless the child lives to say otherwise. */
        podsim_fail(&family->outcomes[family->born], PODSIM_IO, "the process of rank %d died",
                    family->born);
        pid_t child = fork_dependant(SIGKILL);
        if (child < 0)
            return podsim_fail(err, PODSIM_IO, "cannot start a process: %s", strerror(errno));
        if (child == 0)
            be_child(family, family->born);
        family->children[family->born] = child;
    }
    return true;
}

static bool run_processes(const struct rank_launcher *launcher, struct podsim_error *outcomes,
                          struct podsim_error *err)
{
    size_t size = launcher->ranks * sizeof *outcomes;
    struct family family = {.launcher = launcher, .outcomes = shared_allocate(size)};
    bool started = open_ports(&family, err) && start_children(&family, err);
    close_ports(&family);
    for (int rank = 0; rank < family.born; rank++) {
        if (!started)
            kill(family.children[rank], SIGKILL);
        wait_for_child(family.children[rank]);
    }
    memcpy(outcomes, family.outcomes, size);
    shared_free(family.outcomes, size);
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
