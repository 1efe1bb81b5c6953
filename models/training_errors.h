/* How far a device's predicted training steps were from measured ones, for each kind of run. */
#ifndef MODELS_TRAINING_ERRORS_H
#define MODELS_TRAINING_ERRORS_H

#include "support/keys.h"

enum run_kind {
    RUN_DENSE,
    RUN_EXPERTS,
    RUN_DENSE_PIPELINE,
    RUN_EXPERTS_PIPELINE,
    RUN_RECURRENT_OR_SPARSE,
    RUN_KINDS
};

/* Sizes of relative errors, each with its run's language model left out of the fit. */
struct run_errors {
    int runs; /* 0 if no such run was measured */
    double median;
    double p90;
};

/* It has a key for each kind, in their order. */
extern const struct key_table training_error_keys;

/* As in "dense models in a pipeline". */
const char *run_kind_words(enum run_kind kind);

/* Into an array by kind. Kinds that it does not name have no runs. */
bool training_errors_read(struct field field, void *errors);

struct short_text training_errors_show(const struct run_errors errors[RUN_KINDS]);

#endif
