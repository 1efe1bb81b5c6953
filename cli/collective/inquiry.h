/* What `podsim collective` is asked, and what it finds. */
#ifndef CLI_COLLECTIVE_INQUIRY_H
#define CLI_COLLECTIVE_INQUIRY_H

#include "cli/common/own_code.h"
#include "cli/common/slice.h"
#include "sim/network/internal/collective_timing.h"
#include "sim/network/internal/recording.h"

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
struct omission {
    const struct podsim_algorithm *algorithm;
    struct podsim_error reason;
};

struct inquiry {
    struct slice slice;
    struct collective collective; /* at the first size */
    uint64_t last_bytes;          /* sizes double up to this */
    bool every_algorithm;
    enum backend backend;
    struct timing_options options;
    bool records; /* for --trace or --report */

    LIST(struct result) results; /* size by size */
    LIST(struct omission) omissions;
    struct recording recording;
};

/* read.c. Release `out` even after a failure. */
bool inquiry_read(const struct arguments *arguments, struct inquiry *out, struct podsim_error *err);
void inquiry_release(struct inquiry *inquiry);

/* answer.c */
bool inquiry_answer(struct inquiry *inquiry, struct podsim_error *err);

/* report.c */
json_t *inquiry_json(const struct inquiry *inquiry);
void inquiry_print(const struct inquiry *inquiry, FILE *stream);

/* explain.c */
json_t *explanation_json(const struct inquiry *inquiry, const struct result *result);
void explanation_print(const struct inquiry *inquiry, const struct result *result, FILE *stream);

/* show.c: --trace and --report. */
bool showing_read(const struct arguments *arguments, struct inquiry *inquiry,
                  struct podsim_error *err);
bool showing_save(const struct arguments *arguments, const struct inquiry *inquiry,
                  struct podsim_error *err);

#endif
