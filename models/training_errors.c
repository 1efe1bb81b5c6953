#include "models/training_errors.h"

#include <limits.h>
#include <string.h>

// clang-format off
#define AT(member) KEY_AT(struct run_errors, member)

static const struct key_table error_keys = {"run_errors", KEY_ROWS(
    {"runs", "How many were measured.", KEY_INT, AT(runs), .min = 1, .max = INT_MAX,
     .is_required = true},
    {"median", "The median size of their relative errors.", KEY_NUMBER, AT(median), .max = 1e9,
     .is_required = true},
    {"p90", "The size that nine errors in ten are within.", KEY_NUMBER, AT(p90), .max = 1e9,
     .is_required = true})};

#define KIND(kind, name, help) {name, help, KEY_OBJECT, .table = &error_keys, \
    .offset = (kind) * sizeof(struct run_errors), .size = sizeof(struct run_errors)}

const struct key_table training_error_keys = {"training_errors", KEY_ROWS(
    KIND(RUN_DENSE, "dense", "Of dense models, without a pipeline."),
    KIND(RUN_EXPERTS, "experts", "Of mixtures of experts, without a pipeline."),
    KIND(RUN_DENSE_PIPELINE, "dense_pipeline", "Of dense models in a pipeline."),
    KIND(RUN_EXPERTS_PIPELINE, "experts_pipeline", "Of mixtures of experts in a pipeline."),
    KIND(RUN_RECURRENT_OR_SPARSE, "recurrent_or_sparse",
         "Of models with recurrent layers or sparse attention, in any layout."))};
// clang-format on

const char *run_kind_words(enum run_kind kind)
{
    static const char *const words[RUN_KINDS] = {
        "dense models", "mixtures of experts", "dense models in a pipeline",
        "mixtures of experts in a pipeline", "models with recurrent layers or sparse attention"};
    return words[kind];
}

bool training_errors_read(struct field field, void *errors)
{
    memset(errors, 0, RUN_KINDS * sizeof(struct run_errors));
    return keys_read(field, &training_error_keys, ANY_PLACE, errors);
}

struct short_text training_errors_show(const struct run_errors errors[RUN_KINDS])
{
    double runs = 0;
    for (int kind = 0; kind < RUN_KINDS; kind++)
        runs += errors[kind].runs;
    return runs > 0 ? show_format("of %s runs", show_count(runs).text) : show_format("unknown");
}
