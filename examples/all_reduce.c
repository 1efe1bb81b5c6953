/* Chooses chips of a 4x4 pod for a job, then sums an array across them, a thread for each. */
#include "podsim/runtime.h"
#include "podsim/select.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define GIB (UINT64_C(1) << 30)

enum { SIDE = 4, CHIPS = SIDE * SIDE, COUNT = 1000 };

struct worker {
    pthread_t thread;
    struct podsim_comm *comm;
    const struct podsim_layout *layout;
    float sums[COUNT];
};

static void require(bool succeeded, const struct podsim_error *err)
{
    if (succeeded)
        return;
    fprintf(stderr, "all_reduce: %s\n", err->message);
    exit(EXIT_FAILURE);
}

/* Finds 80 GiB among chips of 16 GiB, of which one has failed and one is busy. */
static int choose_chips(const struct podsim_topology *topology, int chips[CHIPS])
{
    struct podsim_error err;
    struct podsim_roster *roster = podsim_roster_create(CHIPS, 16 * GIB, &err);
    require(roster != NULL, &err);
    podsim_roster_record(roster, 1, (struct podsim_chip_state){.status = PODSIM_CHIP_ERROR});
    podsim_roster_record(roster, 2, (struct podsim_chip_state){.health = 1, .load = 0.9});

    const struct podsim_strategy *least_loaded = podsim_strategy_at(0);
    struct podsim_selection selection;
    require(podsim_select(least_loaded, topology, roster, 80 * GIB, chips, &selection, &err), &err);
    podsim_roster_destroy(roster);
    return selection.count;
}

/* Each rank contributes the number of its chip. */
static void *work(void *argument)
{
    struct worker *worker = argument;
    float values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)podsim_layout_chip(worker->layout, podsim_comm_rank(worker->comm));

    struct podsim_call call = {.operation = PODSIM_ALL_REDUCE,
                               .type = PODSIM_F32,
                               .reduction = PODSIM_SUM,
                               .count = COUNT};
    struct podsim_error err;
    require(podsim_comm_run(worker->comm, NULL, &call, worker->layout, values, worker->sums, &err),
            &err);
    return NULL;
}

static void sum_across(const struct podsim_layout *layout, int ranks)
{
    struct podsim_comm *comms[CHIPS];
    struct podsim_error err;
    require(podsim_comm_create_threads(ranks, NULL, comms, &err), &err);

    struct worker workers[CHIPS];
    for (int rank = 0; rank < ranks; rank++) {
        workers[rank] = (struct worker){.comm = comms[rank], .layout = layout};
        require(pthread_create(&workers[rank].thread, NULL, work, &workers[rank]) == 0,
                &(struct podsim_error){.message = "cannot start a thread"});
    }
    for (int rank = 0; rank < ranks; rank++) {
        pthread_join(workers[rank].thread, NULL);
        printf("rank %d on chip %d holds %g, by %s\n", rank, podsim_layout_chip(layout, rank),
               workers[rank].sums[COUNT - 1], podsim_comm_statistics(comms[rank]).algorithm);
        podsim_comm_destroy(comms[rank]);
    }
}

int main(void)
{
    struct podsim_topology_spec mesh = {
        .shape = {.axes = 2, .size = {SIDE, SIDE, 1}},
        .link = {.bytes_per_s = 45e9, .latency_s = 1e-6},
    };
    struct podsim_error err;
    struct podsim_topology *topology = podsim_topology_create(&mesh, &err);
    require(topology != NULL, &err);

    int chips[CHIPS];
    int ranks = choose_chips(topology, chips);
    int island_starts[CHIPS + 1];
    struct podsim_layout layout = {
        .topology = topology,
        .chips = chips,
        .group = podsim_group_of(topology, chips, ranks, island_starts),
    };
    sum_across(&layout, ranks);
    podsim_topology_destroy(topology);
    return EXIT_SUCCESS;
}
