/* One rank's file: protobuf messages, each after its length, and perhaps gzipped. */
#ifndef SIM_PROGRAM_CHAKRA_INTERNAL_RECORD_FILE_H
#define SIM_PROGRAM_CHAKRA_INTERNAL_RECORD_FILE_H

#include "podsim/error.h"

#include <chakra.pb-c.h>

/* The node lasts until this returns. */
typedef bool node_reader(void *context, const Chakra__Node *node);

/* Passes each node on. `bytes_read` adds up the files of a trace, for its limit. */
bool read_records(const char *path, node_reader *read_node, void *context, double *bytes_read,
                  struct podsim_error *err);

#endif
