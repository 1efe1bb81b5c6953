/* What `podsim collective` is asked, and what it finds. */
#ifndef CLI_COLLECTIVE_QUERY_H
#define CLI_COLLECTIVE_QUERY_H

#include "cli/common/slice.h"
#include "cli/common/user_code.h"
#include "sim/network/comm_timer.h"

enum backend { BACKEND_SIM, BACKEND_THREADS, BACKEND_TCP };

/* NULL-terminated. */
extern const char *const backend_names[];

struct result {
    uint64_t bytes;
    uint64_t rounded_bytes; /* up to whole elements for each rank */
    struct collective_timing
        timing; /* on a real back end, the time is the wall clock's and has no bound */
};

/* An algorithm that `--algorithm all` left out, and the first reason why. */
struct skipped_algorithm {
    const struct podsim_algorithm *algorithm;
    struct podsim_error reason;
};

struct collective_query {
    struct slice slice;
    struct collective collective; /* at the first size */
    uint64_t last_bytes;          /* sizes double up to this */
    bool every_algorithm;
    enum backend backend;
    struct timing_options options;
    bool records; /* for --trace or --report */

    LIST(struct result) results; /* size by size */
    LIST(struct skipped_algorithm) skipped;
    struct recording recording;
};

/* read.c. Release `out` even after a failure. */
bool query_read(const struct arguments *arguments, struct collective_query *out,
                struct podsim_error *err);
void query_release(struct collective_query *query);

/* run.c */
bool query_run(struct collective_query *query, struct podsim_error *err);

/* report.c */
json_t *query_json(const struct collective_query *query);
void query_print(const struct collective_query *query, FILE *stream);

/* explain.c */
json_t *explanation_json(const struct collective_query *query, const struct result *result);
void explanation_print(const struct collective_query *query, const struct result *result,
                       FILE *stream);

/* record.c: --trace and --report. */
bool query_read_recording(const struct arguments *arguments, struct collective_query *query,
                          struct podsim_error *err);
bool query_save_recording(const struct arguments *arguments, const struct collective_query *query,
                          struct podsim_error *err);

#endif
