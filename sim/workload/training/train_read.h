/* Reads a job's `train`. */
#ifndef SIM_WORKLOAD_TRAINING_TRAIN_READ_H
#define SIM_WORKLOAD_TRAINING_TRAIN_READ_H

#include "sim/workload/training/training.h"

extern const struct key_table train_keys;

/* Fails unless it can be sharded over the chips that the job asks for, and some pod has its dtype.
 * Stores `steps` only for a job that gives tokens. */
bool training_read(const struct workload_input *input, struct training *out, double *steps,
                   struct workload_traits *traits);

/* A number of tokens, as in 1.4e12, 300B or 15T. */
bool parse_tokens(const char *text, double *out, struct podsim_error *err);

/* The whole steps that get through at least so many. */
double steps_for_tokens(const struct training *training, double tokens);

#endif
