/* Runs a small simulation in a fresh process. Its clock starts at zero, where doubles are finest,
 * and a crash of SimGrid goes no further. */
#ifndef SIM_NETWORK_INTERNAL_FORK_SERVER_H
#define SIM_NETWORK_INTERNAL_FORK_SERVER_H

#include "podsim/error.h"
#include "support/byte_buffer.h"

/* Called with the engine started. It need free nothing. */
typedef bool subsimulation(struct byte_buffer *request, struct byte_buffer *answer,
                           struct podsim_error *err);

struct fork_server;

/* Forks the process that subsimulations are forked from. Call it before engine_start. They see
 * memory as it is now, so a request may hold pointers to what already exists. */
struct fork_server *fork_server_create(struct podsim_error *err);
void fork_server_destroy(struct fork_server *fork_server);

/* Replaces the contents of `answer`. */
bool subsimulate(struct fork_server *fork_server, subsimulation *function,
                 const struct byte_buffer *request, struct byte_buffer *answer,
                 struct podsim_error *err);

#endif
