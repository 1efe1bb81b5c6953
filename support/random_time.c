#include "support/random_time.h"

#include "support/limits.h"
#include "support/table.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_rng.h>
#include <math.h>

const char *const distribution_names[] = {"exponential", "uniform", "lognormal", "weibull",
                                          "gamma",       "pareto",  NULL};

double random_time_mean(const struct random_time *time)
{
    switch (time->distribution) {
    case UNIFORM:
        return (time->scale_s + time->shape) / 2;
    case LOGNORMAL:
        return time->scale_s * exp(time->shape * time->shape / 2);
    case WEIBULL:
        return time->scale_s * tgamma(1 + 1 / time->shape);
    case GAMMA:
        return time->scale_s * time->shape;
    case PARETO:
        return time->shape > 1 ? time->scale_s * time->shape / (time->shape - 1) : INFINITY;
    default:
        return time->scale_s;
    }
}

static bool read_uniform(struct field field, struct random_time *out)
{
    if (json_array_size(field.json) != 2)
        return field_mistyped(field, "two times, as in [\"1h\", \"2h\"]");
    struct field low = field_item(&field, 0);
    struct field high = field_item(&field, 1);
    return field_require(low) && read_time(low, &out->scale_s) && field_require(high) &&
           read_time(high, &out->shape) &&
           (out->scale_s <= out->shape || field_fail(field, "the shorter time comes first"));
}

/* A shape, with either the distribution's own scale or its mean. */
static bool read_family(struct field field, struct random_time *out)
{
    const char *scale_key = "scale";
    if (out->distribution == LOGNORMAL)
        scale_key = "median";
    else if (out->distribution == PARETO)
        scale_key = "min";
    const char *shape_key = out->distribution == LOGNORMAL ? "sigma" : "shape";
    if (!field_object(field, (const char *const[]){"mean", scale_key, shape_key, NULL}))
        return false;

    struct field shape = field_key(&field, shape_key);
    struct field mean = field_key(&field, "mean");
    struct field scale = field_key(&field, scale_key);
    bool is_sigma = out->distribution == LOGNORMAL;
    if (!field_require(shape) ||
        !field_number(shape, is_sigma ? 0 : 0.05, is_sigma ? 10 : 1e6, &out->shape))
        return false;
    if (!mean.json == !scale.json)
        return field_fail(field, "needs either mean or %s", scale_key);
    if (scale.json)
        return read_time(scale, &out->scale_s);

    out->scale_s = 1;
    double mean_at_scale_1 = random_time_mean(out);
    if (isinf(mean_at_scale_1))
        return field_fail(shape, "must be above 1 for there to be a mean");
    bool read = read_time(mean, &out->scale_s);
    out->scale_s /= mean_at_scale_1;
    return read;
}

bool random_time_read(struct field field, struct random_time *out)
{
    if (!field.json)
        return true;
    *out = (struct random_time){.distribution = FIXED};
    if (!json_is_object(field.json))
        return read_time(field, &out->scale_s);
    if (!field_object(field, distribution_names))
        return false;

    struct field chosen = {0};
    int count = 0;
    for (int i = 0; distribution_names[i]; i++) {
        if (field_key(&field, distribution_names[i]).json) {
            chosen = field_key(&field, distribution_names[i]);
            out->distribution = (enum distribution)(EXPONENTIAL + i);
            count++;
        }
    }
    if (count != 1)
        return field_fail(field, "needs exactly one distribution, as in {\"exponential\": \"1h\"}");
    if (out->distribution == EXPONENTIAL)
        return read_time(chosen, &out->scale_s);
    return out->distribution == UNIFORM ? read_uniform(chosen, out) : read_family(chosen, out);
}

struct rng_stream rng_stream_open(uint64_t seed, uint64_t key, uint64_t unit)
{
    const uint64_t parts[] = {key, unit};
    return (struct rng_stream){hash_bytes(seed, parts, sizeof parts)};
}

/* SplitMix64. GSL's own generators take 32-bit seeds, too few for a million streams. */
static unsigned long next_word(void *stream)
{
    return hash_mix(((struct rng_stream *)stream)->state += 0x9e3779b97f4a7c15U);
}

static double next_fraction(void *stream)
{
    return (double)(next_word(stream) >> 11) * 0x1p-53;
}

double rng_stream_uniform(struct rng_stream *stream)
{
    return next_fraction(stream);
}

double random_time_draw(const struct random_time *time, struct rng_stream *stream)
{
    static const gsl_rng_type type = {
        "splitmix64", UINT64_MAX, 0, sizeof(struct rng_stream), NULL, next_word, next_fraction};
    const gsl_rng generator = {&type, stream};
    switch (time->distribution) {
    case EXPONENTIAL:
        return gsl_ran_exponential(&generator, time->scale_s);
    case UNIFORM:
        return gsl_ran_flat(&generator, time->scale_s, time->shape);
    case LOGNORMAL:
        return time->scale_s * gsl_ran_lognormal(&generator, 0, time->shape);
    case WEIBULL:
        return gsl_ran_weibull(&generator, time->scale_s, time->shape);
    case GAMMA:
        return gsl_ran_gamma(&generator, time->shape, time->scale_s);
    case PARETO:
        return gsl_ran_pareto(&generator, time->shape, time->scale_s);
    default:
        return time->scale_s;
    }
}
