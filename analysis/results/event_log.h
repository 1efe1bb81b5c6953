/* events.jsonl: a JSON object on a line for each thing that happened or was decided. */
#ifndef ANALYSIS_RESULTS_EVENT_LOG_H
#define ANALYSIS_RESULTS_EVENT_LOG_H

#include "sim/metrics/log_record.h"
#include "sim/scenario/scenario.h"

/* What a line says. Texts are borrowed, and NULL or empty where it has none. */
struct log_line {
    enum log_kind kind;
    double time_s;

    const char *job; /* NULL for a fault or its undoing */
    int row;
    int size; /* these five of a submission */
    const char *slice;
    const char *user;
    const char *team;
    int priority;
    const char *chips;
    double lost_s;
    const char *reason;

    struct fault_record fault;
};

/* Room for the texts that a record lacks. */
struct log_texts {
    struct job_name job;
    struct short_text slice;
};

void log_line_of(const struct scenario *scenario, const struct log_record *record,
                 struct log_texts *texts, struct log_line *out);

/* Its `what` in the file. */
const char *log_line_name(const struct log_line *line);

/* Why a job waits from this line, the nth of its wait, until the next. The log follows only the
 * first changes, so the last of those stands for all the rest, and later lines give NULL. */
const char *log_lasting_reason(const struct log_line *line, int nth);

/* The caller checks the stream for errors. */
void write_log_line(const struct log_line *line, FILE *stream);

/* event_log_read.c: gives each line of the file to `take`, and adds the place to its error. The
 * file does not list a fault's units, nor which faults it ends, so those are filled in as the run
 * had them. */
typedef bool log_taker(void *context, const struct log_line *line, struct podsim_error *err);
bool read_log(const char *path, const struct pods *pods, log_taker *take, void *context,
              struct podsim_error *err);

#endif
