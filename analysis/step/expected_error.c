#include "analysis/step/expected_error.h"

#include "analysis/results/number_text.h"
#include "support/document.h"

#include <math.h>

bool is_checked(const struct training *training, const struct sharding *sharding,
                const struct device_model *device)
{
    return device->training_errors[run_kind_of(training, sharding)].runs > 0;
}

json_t *expected_error_json(const struct training *training, const struct sharding *sharding,
                            const struct device_model *device)
{
    enum run_kind kind = run_kind_of(training, sharding);
    const struct run_errors *it = &device->training_errors[kind];
    return checked(json_pack("{s:s, s:i, s:o, s:o}", "kind", training_error_keys.keys[kind].name,
                             "runs", it->runs, "median",
                             json_finite(it->runs > 0 ? it->median : NAN), "p90",
                             json_finite(it->runs > 0 ? it->p90 : NAN)));
}

void print_expected_error(const struct training *training, const struct sharding *sharding,
                          const struct device_model *device, FILE *stream)
{
    enum run_kind kind = run_kind_of(training, sharding);
    const struct run_errors *it = &device->training_errors[kind];
    if (it->runs == 0)
        fprintf(stream, "  Its error is unknown: %s has no measured run of %s\n", device->name,
                run_kind_words(kind));
    else
        fprintf(stream,
                "  Expect an error of %.0f%%, and one time in ten over %.0f%%, by %s of %s\n",
                100 * it->median, 100 * it->p90, show_counted(it->runs, "measured run").text,
                run_kind_words(kind));
}
