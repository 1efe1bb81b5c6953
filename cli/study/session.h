/* What sweep, plan, compare and check share: their options, and running a study. */
#ifndef CLI_STUDY_SESSION_H
#define CLI_STUDY_SESSION_H

#include "analysis/study/study.h"
#include "cli/common/command.h"
#include "cli/common/progress.h"
#include "cli/common/scenario_options.h"

/* Entries for a table of options. */
/* clang-format off */
#define STUDY_OPTIONS \
    {"replications", "N", .help = "runs at each point, each with its own seed; usually 10"}, \
    {"precision", "P", .help = "replicate until intervals are within, say, 5% of the mean"}, \
    {"max-replications", "N", .help = "where --precision gives up; 1000 by default"}, \
    {"confidence", "C", .help = "of the intervals; 95% by default"}, \
    {"workers", "N", .help = "runs at a time; by default, one for each core"}, \
    {"out", "DIR", .help = "keep the results here, and do only the runs that it lacks"}, \
    {"exact", .help = "play every message of every step; slow, and the reference"}, \
    SCENARIO_OPTIONS

#define METRIC_OPTION \
    {"metric", "PATH", "show this metric, or all below it; --precision applies", .repeats = true}
/* clang-format on */

struct session {
    const struct arguments *arguments;
    const char *const *results; /* the files that it leaves in --out; NULL-terminated */
    struct study study;
    LIST(struct origin) origins;
    LIST(struct code *) codes; /* one for each command */
    struct progress progress;
};

/* Reads the options. Release `out` even after a failure; it must not move until then. */
bool session_begin(const struct arguments *arguments, const char *const *results,
                   struct session *out, struct podsim_error *err);
void session_release(struct session *session);

/* Takes over the origin's assignments, `label` and `settings`. */
void session_add(struct session *session, struct origin origin, char *label, json_t *settings);

/* Checks every point, and that --out can be written. */
bool session_open(struct session *session, struct podsim_error *err);

/* Has a point get as many replications as its chances need, unless --replications is given. */
void session_follow_chances(struct session *session);

bool session_run(struct session *session, struct podsim_error *err);

/* Once the runs have ended, and before they are saved: adds warnings of what may mislead. */
void session_add_warnings(struct session *session);

/* The same for jobs that starved, where no check names them. */
void session_warn_of_starvation(struct session *session);

/* Those that have not been printed yet. */
void session_print_warnings(struct session *session);

/* Prints the warnings, and names the runs that failed. Returns the exit status that those call for,
 * or EXIT_DONE. */
enum exit_status session_diagnose(struct session *session);

/* Appends the option as it was given, for a shell. */
void append_option(GString *line, const struct arguments *arguments, const char *name);

#endif
