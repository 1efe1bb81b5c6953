/* Reads `defaults` and `jobs`. */
#include "sim/scenario/readers.h"

#include "support/document.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COMMON_KEYS                                                                                \
    "name", "priority", "user", "device", "as", "twisted", "slices", "estimate", "startup",        \
        "checkpoint"
#define VARIANT_KEYS                                                                               \
    COMMON_KEYS, "memory", "chips", "slice", "on", "duration", "steps", "step", "train"
#define STREAM_KEYS VARIANT_KEYS, "submit", "every", "count", "mix"

static const char *const default_keys[] = {STREAM_KEYS, NULL};
static const char *const job_keys[] = {STREAM_KEYS, "trace", NULL};
static const char *const variant_keys[] = {VARIANT_KEYS, "weight", NULL};
static const char *const trace_keys[] = {COMMON_KEYS, "submit", "trace", JOB_TRACE_KEYS, NULL};

struct job_reader {
    struct scenario *scenario;
    json_t *defaults;
    struct table names;
    struct table keys;
    struct table users; /* to the place of the name in the scenario's list */
    double expected_jobs;
};

/* The settings that make sense on their own. */
static bool read_plain_settings(const struct field *job, struct job_template *job_template)
{
    job_template->estimate_s = NAN;
    return field_int(field_key(job, "priority"), -MAX_PRIORITY, MAX_PRIORITY,
                     &job_template->priority) &&

           read_time(field_key(job, "estimate"), &job_template->estimate_s) &&
           read_time(field_key(job, "startup"), &job_template->startup_s);
}

/* Reports a mistake in `defaults`, or in a job with a mix, there and not in the first that inherits
 * it. */
static bool check_inherited(const struct field *object)
{
    return read_plain_settings(object, &(struct job_template){0}) &&
           random_time_read(field_key(object, "duration"), &(struct random_time){0}) &&
           field_integer(field_key(object, "steps"), 0, MAX_STEPS, &(long long){0}) &&
           read_checkpoint(field_key(object, "checkpoint"), 0, &(struct checkpoint_spec){0}) &&
           read_name(field_key(object, "user"), &(const char *){NULL}) &&
           field_bytes(field_key(object, "memory"), &(uint64_t){0}) &&
           field_int(field_key(object, "chips"), 1, MAX_JOB_CHIPS, &(int){0});
}

int user_number(struct job_reader *reader, const char *name)
{
    struct scenario *scenario = reader->scenario;
    int number = table_number(&reader->users, name, strlen(name), scenario->users.count);
    if ((size_t)number == scenario->users.count)
        APPEND(scenario->users, duplicate_text(name));
    return number;
}

static bool read_user(struct job_reader *reader, struct field field, int *user)
{
    const char *name = NULL;
    if (!read_name(field, &name))
        return false;
    *user = name ? user_number(reader, name) : 0;
    return true;
}

static bool read_saving(struct field object, struct job_template *job_template)
{
    struct checkpoint_spec *spec = &job_template->checkpoint;
    return read_checkpoint(object, job_template->workload->traits.state_bytes, spec) &&
           (!spec->automatic || storage_time_s(spec->save, spec->bytes) > 0 ||
            field_fail(field_key(&object, "every"),
                       "auto weighs the time of a save against failures, so it needs save"));
}

bool read_template(struct job_reader *reader, const struct field *job,
                   struct job_template *job_template)
{
    job_template->weight = 1;
    json_t *checkpoint = field_key(job, "checkpoint").json;
    if (checkpoint)
        json_array_append(reader->scenario->checkpoints, checkpoint);
    return read_name(field_key(job, "name"), &job_template->name) &&
           field_number(field_key(job, "weight"), 0, 1e15, &job_template->weight) &&
           read_plain_settings(job, job_template) &&
           read_user(reader, field_key(job, "user"), &job_template->user) &&
           read_request(job, reader->scenario, job_template) &&
           read_work(job, reader->scenario, job_template) &&
           read_saving(field_key(job, "checkpoint"), job_template);
}

/* Checks the keys of `field`, and lays it over `under`. */
static bool lay_over(struct job_reader *reader, json_t *under, const char *const *keys,
                     struct field *field)
{
    if (!field_require(*field) || !field_object(*field, keys))
        return false;
    field->json = merge_jobs(under, field->json);
    json_array_append_new(reader->scenario->merged, field->json);
    return true;
}

static bool read_templates(struct job_reader *reader, const struct field *job,
                           struct job_source *source)
{
    struct field mix = field_key(job, "mix");
    if (!field_array(mix, MAX_MIX))
        return false;
    source->job_templates = allocate(json_array_size(mix.json), sizeof *source->job_templates);
    if (!mix.json)
        return read_template(reader, job, &source->job_templates[source->template_count++]);

    if (!check_inherited(job))
        return false;
    double total = 0;
    for (size_t i = 0; i < json_array_size(mix.json); i++) {
        struct field item = field_item(&mix, i);
        struct job_template *job_template = &source->job_templates[source->template_count++];
        if (!lay_over(reader, job->json, variant_keys, &item) ||
            !read_template(reader, &item, job_template))
            return false;
        total += job_template->weight;
    }
    return total > 0 || field_fail(mix, "needs a variant with a weight above zero");
}

static bool expect_jobs(struct job_reader *reader, double count, struct field cause)
{
    reader->expected_jobs += count;
    return reader->expected_jobs <= MAX_JOBS ||
           field_fail(cause, "makes more jobs than the limit of %s", show_count(MAX_JOBS).text);
}

static bool read_arrivals(struct job_reader *reader, const struct field *job,
                          struct job_source *source)
{
    struct field every = field_key(job, "every");
    struct field count = field_key(job, "count");
    source->is_stream = every.json || count.json;
    source->count = every.json ? -1 : 1;
    if (!read_time(field_key(job, "submit"), &source->submit_s) ||
        !random_time_read(every, &source->gap) ||
        !field_integer(count, 0, INT64_MAX, &source->count))
        return false;

    double span_s = fmax(0, reader->scenario->until_s - source->submit_s);
    if (source->count < 0 && isinf(span_s))
        return field_fail(every,
                          "would go on for ever; give the job a count, or the scenario an until");
    double gap_s = random_time_mean(&source->gap);
    double within_span = gap_s > 0 && isfinite(gap_s) ? 1 + span_s / gap_s : INFINITY;
    double expected =
        fmin(isinf(gap_s) ? 1 : within_span, source->count < 0 ? INFINITY : (double)source->count);
    return expect_jobs(reader, expected, count.json ? count : every);
}

/* Of what decides a stream's arrivals and sizes. Changing, say, its checkpoints keeps its draws. */
static uint64_t content_key(const struct field *job)
{
    static const char *const keys[] = {"submit", "every", "mix",      "memory", "chips", "slice",
                                       "on",     "user",  "duration", "steps",  NULL};
    uint64_t key = 0;
    for (const char *const *name = keys; *name; name++)
        key = document_hash(key, field_key(job, *name).json);
    return key;
}

static bool name_source(struct job_reader *reader, const struct field *job,
                        struct job_source *source)
{
    struct field field = field_key(job, "name");
    const char *name = NULL;
    if (!read_name(field, &name))
        return false;
    source->key =
        distinct_key(&reader->keys, name ? hash_bytes(0, name, strlen(name)) : content_key(job));
    if (!name)
        return true;
    source->name = duplicate_text(name);
    void **place = table_place(&reader->names, name, strlen(name));
    if (*place)
        return field_fail(field, "another job is named \"%s\" too", sanitize(name).text);
    *place = source->name;
    return true;
}

/* After all are read, so that no name that a user chose is taken. */
static void name_the_unnamed(struct job_reader *reader)
{
    for (size_t i = 0; i < reader->scenario->sources.count; i++) {
        struct job_source *source = &reader->scenario->sources.items[i];
        struct short_text name = show_format("job%zu", i);
        for (int attempt = 2; table_find(&reader->names, name.text, strlen(name.text)); attempt++)
            name = show_format("job%zu_%d", i, attempt);
        if (!source->name)
            source->name = duplicate_text(name.text);
    }
}

static bool read_defaults(struct job_reader *reader, struct field defaults)
{
    reader->defaults = defaults.json;
    struct field name = field_key(&defaults, "name");
    return field_object(defaults, default_keys) &&
           (!name.json ||
            field_fail(name, "cannot be a default, since no two jobs share a name")) &&
           read_time(field_key(&defaults, "submit"), &(double){0}) &&
           random_time_read(field_key(&defaults, "every"), &(struct random_time){0}) &&
           check_inherited(&defaults);
}

static bool read_traced(struct job_reader *reader, struct field entry, struct job_source *source)
{
    for (const char *const *key = default_keys; *key; key++)
        if (find_name(trace_keys, *key) < 0 && field_key(&entry, *key).json)
            return field_fail(field_key(&entry, *key),
                              "cannot go with a trace, which gives the jobs' times and sizes");
    struct field job = entry;
    if (!lay_over(reader, reader->defaults, trace_keys, &job) || !check_inherited(&job) ||
        !name_source(reader, &job, source) ||
        !read_job_trace(reader, &entry, &job, reader->scenario, source))
        return false;
    return expect_jobs(reader, (double)source->count, field_key(&job, "trace"));
}

static bool read_source(struct job_reader *reader, struct field job, struct job_source *source)
{
    if (field_key(&job, "trace").json)
        return read_traced(reader, job, source);
    return lay_over(reader, reader->defaults, job_keys, &job) &&
           name_source(reader, &job, source) && read_arrivals(reader, &job, source) &&
           read_templates(reader, &job, source);
}

bool read_jobs(const struct field *root, struct scenario *scenario)
{
    struct job_reader reader = {.scenario = scenario};
    APPEND(scenario->users, NULL);
    struct field jobs = field_key(root, "jobs");
    bool read = read_defaults(&reader, field_key(root, "defaults")) && field_array(jobs, MAX_JOBS);
    for (size_t i = 0; read && i < json_array_size(jobs.json); i++) {
        APPEND(scenario->sources, (struct job_source){0});
        read = read_source(&reader, field_item(&jobs, i), &scenario->sources.items[i]);
    }
    name_the_unnamed(&reader);
    table_release(&reader.names, NULL);
    table_release(&reader.keys, free);
    table_release(&reader.users, free);
    return read;
}
