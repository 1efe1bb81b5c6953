/* Runs collectives for real, among threads of one process or among processes over TCP.
 *
 * Each rank has a communicator, which one thread uses at a time. All ranks call the same
 * collectives in the same order. A call that fails aborts the communicator on every rank, so that
 * none is left waiting: the others fail with PODSIM_REMOTE_ABORT and the reason, as do later
 * calls. */
#ifndef PODSIM_RUNTIME_H
#define PODSIM_RUNTIME_H

#include "podsim/collective.h"

PODSIM_BEGIN

/* A group on real links. Everything is borrowed. */
struct podsim_layout {
    const struct podsim_topology *topology; /* NULL assumes one switch */
    const int *chips;                       /* of each rank; NULL when rank r is chip r */
    struct podsim_group group;
    /* For reductions and copies. 0 makes them free, or without a topology assumes ordinary memory.
     */
    double memory_bytes_per_s;
};

static inline int podsim_layout_chip(const struct podsim_layout *layout, int rank)
{
    return layout->chips ? layout->chips[rank] : rank;
}

/* The built-in algorithm with the lowest estimate. It depends on no rank, so all choose alike. */
const struct podsim_algorithm *podsim_choose_algorithm(const struct podsim_call *call,
                                                       const struct podsim_layout *layout,
                                                       struct podsim_error *err);

struct podsim_comm;

/* NULL, or a member left 0, takes the default. */
struct podsim_comm_options {
    double timeout_s; /* the longest wait without progress; 300 by default */
    int device;       /* the caller's name for where this rank's tensors live */
};

/* Fills `comms` with a communicator for each of `ranks` threads. Destroy them in any order. */
bool podsim_comm_create_threads(int ranks, const struct podsim_comm_options *options,
                                struct podsim_comm **comms, struct podsim_error *err);

struct podsim_address {
    const char *host; /* NULL means 127.0.0.1 */
    uint16_t port;
};

/* Where a rank waits for the others to connect. Port 0 takes any free one. */
struct podsim_listener;

struct podsim_listener *podsim_listener_create(struct podsim_address address,
                                               struct podsim_error *err);
uint16_t podsim_listener_port(const struct podsim_listener *listener);
void podsim_listener_destroy(struct podsim_listener *listener);

/* Connects this rank to all others, given where each listens. Borrows its arguments until it
 * returns. There is no authentication and no encryption. */
struct podsim_comm *podsim_comm_create_tcp(const struct podsim_listener *listener, int rank,
                                           int ranks, const struct podsim_address *addresses,
                                           const struct podsim_comm_options *options,
                                           struct podsim_error *err);

/* What was sent still arrives. A rank that waits for more from this one fails. */
void podsim_comm_destroy(struct podsim_comm *comm);

void podsim_comm_abort(struct podsim_comm *comm, const char *reason);

int podsim_comm_rank(const struct podsim_comm *comm);
int podsim_comm_ranks(const struct podsim_comm *comm);

/* Runs one collective. `input` and `output` hold what podsim_call_lengths says, and do not overlap.
 * Without an `algorithm`, podsim_choose_algorithm picks. Without a `layout` the group is flat. */
bool podsim_comm_run(struct podsim_comm *comm, const struct podsim_algorithm *algorithm,
                     const struct podsim_call *call, const struct podsim_layout *layout,
                     const void *input, void *output, struct podsim_error *err);

/* This rank's part in a collective, from when all ranks had agreed on it. */
struct podsim_statistics {
    const char *algorithm;
    const char *transport; /* "threads" or "tcp" */
    uint64_t steps;
    uint64_t transferred_bytes; /* sent plus received */
    uint64_t folds;
    double elapsed_s;
};

/* Of the last collective that succeeded. */
struct podsim_statistics podsim_comm_statistics(const struct podsim_comm *comm);

enum { PODSIM_ANY_RANK = -1 };

/* Returns without waiting for the receive. */
bool podsim_comm_send(struct podsim_comm *comm, int peer, uint64_t tag,
                      const struct podsim_array *values, struct podsim_error *err);

/* Takes the oldest message with this tag from `peer`, or from PODSIM_ANY_RANK. It must have the
 * type and length of `values`. Stores who sent it in `source`, which may be NULL. */
bool podsim_comm_receive(struct podsim_comm *comm, int peer, uint64_t tag,
                         const struct podsim_array *values, int *source, struct podsim_error *err);

/* A dense tensor whose first axis counts rows. Everything is borrowed. */
struct podsim_tensor {
    const void *data;
    enum podsim_type type;
    int device;
    const uint64_t *shape;
    int axes;
};

struct podsim_rows {
    void *data;               /* rows like the tensor's, by source rank and then in its order */
    uint64_t count;           /* of rows */
    uint64_t *receive_counts; /* the rows from each rank */
};

/* all_to_all_v by rows: the first send_counts[0] go to rank 0, the next send_counts[1] to rank 1,
 * and so on. `algorithm` and `layout` are as for podsim_comm_run. On success, release `out`. */
bool podsim_comm_exchange_rows(struct podsim_comm *comm, const struct podsim_algorithm *algorithm,
                               const struct podsim_layout *layout,
                               const struct podsim_tensor *tensor, const uint64_t *send_counts,
                               int send_count_length, struct podsim_rows *out,
                               struct podsim_error *err);

void podsim_rows_release(struct podsim_rows *rows);

PODSIM_END

#endif
