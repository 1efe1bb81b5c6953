/* Finds the files of a trace. */
#ifndef SIM_PROGRAM_CHAKRA_INTERNAL_RANK_FILES_H
#define SIM_PROGRAM_CHAKRA_INTERNAL_RANK_FILES_H

#include "sim/program/base/program_format.h"

/* `path` is their prefix, or any one of them. */
bool has_rank_files(const char *path);

/* The caller frees it. */
char *trace_prefix(const char *path);

/* Lists their paths by rank, which the caller frees. With `may_lack`, those of missing ranks other
 * than 0 are NULL. */
bool list_rank_files(const char *path, bool may_lack, struct text_list *out,
                     struct podsim_error *err);

#endif
