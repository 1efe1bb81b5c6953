#include "sim/scenario/jobs.h"

#include "sim/scenario/checkpoint.h"
#include "sim/scenario/entries.h"
#include "sim/scenario/job_template.h"
#include "sim/scenario/job_trace.h"
#include "sim/scenario/merge.h"
#include "sim/scenario/teams.h"
#include "sim/workload/workload_types.h"
#include "support/document.h"
#include "support/limits.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct job_reader {
    struct scenario *scenario;
    json_t *defaults;
    json_t *merged; /* the job in hand, and its variants, with what they inherit */
    struct table names;
    struct table keys;
    double expected_jobs;
};

/* Reports a mistake in `defaults`, or in a job with a mix, there and not in the first that inherits
 * it. */
static bool check_inherited(const struct field *object)
{
    for (const struct workload_type *const *type = workload_types; *type; type++)
        if (!keys_store(object, (*type)->keys, ANY_PLACE, NULL))
            return false;
    return keys_check(field_key(object, "growth"), &growth_keys, ANY_PLACE) &&
           keys_check(field_key(object, "cycle"), &cycle_keys, ANY_PLACE) &&
           read_checkpoint(field_key(object, "checkpoint"), 0, &(struct tier_list){0});
}

/* An object counts as inherited if a job has one there, since the two were merged. */
static void note_inherited(const struct job_reader *reader, const struct field *job)
{
    for (void *at = json_object_iter(reader->defaults); at;
         at = json_object_iter_next(reader->defaults, at)) {
        const char *key = json_object_iter_key(at);
        const struct field defaults = field_root(reader->defaults, NULL, NULL);
        if (json_object_get(reader->scenario->inherited, key))
            continue;
        const json_t *setting = field_key(&defaults, key).json;
        const json_t *own = field_key(job, key).json;
        if (own == setting || (json_is_object(own) && json_is_object(setting)))
            put(reader->scenario->inherited, key, json_true());
    }
}

/* Checks the keys of `field`, lays it over `under`, and stores those that are plain. */
static bool lay_over(struct job_reader *reader, json_t *under, unsigned place, struct field *field,
                     struct job_entry *entry)
{
    if (!field_require(*field) || !keys_check(*field, &job_keys, place))
        return false;
    field->json = merge_jobs(under, field->json);
    json_array_append_new(reader->merged, field->json);
    note_inherited(reader, field);
    return job_entry_read(field, entry);
}

static bool read_variant(struct scenario *scenario, const struct field *job,
                         const struct job_entry *entry, struct job_template *out)
{
    return read_template(job, scenario, entry, out) &&
           (find_team(scenario, entry->team, &out->team, job->err) ||
            field_blame(entry->team ? field_key(job, "team") : *job));
}

static bool has_service(const struct field *job)
{
    const struct workload_type *type = workload_type_of(job);
    return type && type->service;
}

static bool read_templates(struct job_reader *reader, const struct field *job,
                           struct job_entry *entry, struct job_source *source)
{
    struct field mix = field_key(job, "mix");
    if (!field_array(mix, MAX_MIX))
        return false;
    size_t count = mix.json ? json_array_size(mix.json) : 1U + has_service(job); /* for prefill */
    source->job_templates = allocate(count, sizeof *source->job_templates);
    if (!mix.json)
        return read_variant(reader->scenario, job, entry,
                            &source->job_templates[source->template_count++]);

    if (!check_inherited(job))
        return false;
    double total = 0;
    for (size_t i = 0; i < json_array_size(mix.json); i++) {
        struct field item = field_item(&mix, i);
        struct job_template *job_template = &source->job_templates[source->template_count++];
        if (!lay_over(reader, job->json, IN_VARIANT, &item, entry))
            return false;
        if (has_service(&item))
            return field_fail(item, "a service cannot be part of a mix");
        if (!read_variant(reader->scenario, &item, entry, job_template))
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

/* A job that is no stream passes over a default profile, but not its own. */
static bool read_profile(const struct field *written, const struct field *job,
                         struct job_source *source)
{
    struct field own = field_key(written, field_key(written, "growth").json ? "growth" : "cycle");
    if (!(random_time_mean(&source->gap) > 0))
        return !own.json || field_fail(own, "changes the rate of a stream, so the job needs every");
    struct rate_profile profile;
    bool read = rate_profile_read(job, &profile);
    if (!rate_profile_is_flat(&profile))
        source->profile = duplicate(&profile, 1, sizeof profile);
    else
        rate_profile_release(&profile);
    return read;
}

/* On the stream's own clock. */
static double span_of(const struct job_source *source, double until_s)
{
    if (!source->profile || isinf(until_s) || until_s <= source->submit_s)
        return fmax(0, until_s - source->submit_s);
    double end_s = rate_profile_stream_s(source->profile, until_s);
    return isinf(end_s) ? DBL_MAX
                        : end_s - rate_profile_stream_s(source->profile, source->submit_s);
}

static bool read_arrivals(struct job_reader *reader, const struct field *job,
                          struct job_source *source)
{
    struct field every = field_key(job, "every");
    struct field count = field_key(job, "count");
    source->is_stream = every.json || count.json;
    source->count = every.json ? -1 : 1;
    if (!keys_read_one(count, &job_keys, &source->count))
        return false;

    double span_s = span_of(source, reader->scenario->until_s);
    if (source->count < 0 && isinf(span_s))
        return field_fail(every,
                          "would go on for ever; give the job a count, or the scenario an until");
    double gap_s = random_time_mean(&source->gap);
    double within_span = gap_s > 0 && isfinite(gap_s) ? 1 + span_s / gap_s : INFINITY;
    double expected =
        fmin(isinf(gap_s) ? 1 : within_span, source->count < 0 ? INFINITY : (double)source->count);
    return expect_jobs(reader, expected, count.json ? count : every);
}

/* Of what decides a stream's arrivals and sizes. Changing, say, its checkpoints keeps its draws.
 * The list is fixed, since even an absent key changes the hash, and so everyone's results. */
static uint64_t content_key(const struct field *job)
{
    static const char *const keys[] = {"submit", "every", "mix",      "memory", "chips", "slice",
                                       "on",     "user",  "duration", "steps",  NULL};
    uint64_t key = 0;
    for (const char *const *name = keys; *name; name++)
        key = document_hash(key, field_key(job, *name).json);
    return key;
}

static bool start_source(struct job_reader *reader, const struct field *job,
                         const struct job_entry *entry, struct job_source *source)
{
    const char *name = entry->job_template.name;
    *source = entry->source;
    source->key =
        distinct_key(&reader->keys, name ? hash_bytes(0, name, strlen(name)) : content_key(job));
    if (!name)
        return true;
    source->name = duplicate_text(name);
    void **place = table_place(&reader->names, name, strlen(name));
    if (*place)
        return field_fail(field_key(job, "name"), "another job is named \"%s\" too",
                          sanitize(name).text);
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
    return keys_check(defaults, &job_keys, IN_DEFAULTS) &&
           (!name.json ||
            field_fail(name, "cannot be a default, since no two jobs share a name")) &&
           keys_store(&defaults, &job_keys, IN_DEFAULTS, NULL) && check_inherited(&defaults);
}

static bool read_traced(struct job_reader *reader, struct field written, struct job_source *source)
{
    struct key_list plain;
    struct key_list traced;
    keys_list(&job_keys, IN_PLAIN_JOB, &plain);
    keys_list(&job_keys, IN_TRACED_JOB, &traced);
    for (const char *const *key = plain.names; *key; key++)
        if (find_name(traced.names, *key) < 0 && field_key(&written, *key).json)
            return field_fail(field_key(&written, *key),
                              "cannot go with a trace, which gives the jobs' times and sizes");
    struct field job = written;
    struct job_entry entry;
    return lay_over(reader, reader->defaults, IN_TRACED_JOB, &job, &entry) &&
           check_inherited(&job) && start_source(reader, &job, &entry, source) &&
           read_job_trace(&written, &job, reader->scenario, source) &&
           expect_jobs(reader, (double)source->count, field_key(&job, "trace"));
}

static bool check_service(const struct field *written, const struct field *job)
{
    static const char *const for_streams[] = {"every", "count", "growth", "cycle"};
    for (size_t i = 0; i < LENGTH(for_streams); i++)
        if (field_key(i < 2 ? job : written, for_streams[i]).json)
            return field_fail(field_key(job, for_streams[i]),
                              "makes a stream of jobs; a service has its traffic in "
                              "serve.requests, and its copies in serve.replicas");
    struct field checkpoint = field_key(written, "checkpoint");
    return !checkpoint.json || field_fail(checkpoint, "a service has nothing to save");
}

/* Its prefill replicas are the job itself, perhaps at another size. */
static bool read_prefill(struct job_reader *reader, const struct field *job,
                         struct job_source *source)
{
    const struct workload_type *type = source->job_templates->workload->type;
    struct field work = field_key(job, type->key);
    struct field prefill = type->service->prefill_of(&work);
    source->is_stream = true;
    if (!prefill.json)
        return true;
    json_auto_t *size =
        checked(json_pack("{s:O*, s:O*}", "slice", field_key(&prefill, "slice").json, "chips",
                          field_key(&prefill, "chips").json));
    json_array_append_new(reader->merged, prefill.json = merge_jobs(job->json, size));
    struct job_entry entry;
    if (!job_entry_read(&prefill, &entry))
        return false;
    entry.job_template.role = REPLICA_PREFILL;
    return read_variant(reader->scenario, &prefill, &entry,
                        &source->job_templates[source->template_count++]);
}

static bool read_source(struct job_reader *reader, struct field job, struct job_source *source)
{
    if (field_key(&job, "trace").json)
        return read_traced(reader, job, source);
    const struct field written = job;
    struct job_entry entry;
    return lay_over(reader, reader->defaults, IN_PLAIN_JOB, &job, &entry) &&
           (!has_service(&job) || check_service(&written, &job)) &&
           start_source(reader, &job, &entry, source) && read_profile(&written, &job, source) &&
           read_arrivals(reader, &job, source) && read_templates(reader, &job, &entry, source) &&
           (!is_service(source) || read_prefill(reader, &job, source));
}

bool read_jobs(const struct field *root, struct scenario *scenario)
{
    struct job_reader reader = {scenario, .merged = checked(json_array())};
    APPEND(scenario->users, NULL);
    struct field jobs = field_key(root, "jobs");
    bool read = read_defaults(&reader, field_key(root, "defaults")) && field_array(jobs, MAX_JOBS);
    for (size_t i = 0; read && i < json_array_size(jobs.json); i++) {
        APPEND(scenario->sources, (struct job_source){0});
        read = read_source(&reader, field_item(&jobs, i), &scenario->sources.items[i]);
        json_array_clear(reader.merged);
    }
    json_decref(reader.merged);
    name_the_unnamed(&reader);
    table_release(&reader.names, NULL);
    table_release(&reader.keys, free);
    table_release(&scenario->user_numbers, free);
    table_release(&scenario->shared_work, NULL);
    return read;
}
