#include "analysis/results/summary.h"

#include "analysis/results/trace_document.h"
#include "support/document.h"
#include "support/names.h"
#include "support/path.h"
#include "support/sanitize.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

const char *job_state_name(enum job_state state)
{
    static const char *const names[] = {[JOB_QUEUED] = "queued",
                                        [JOB_RUNNING] = "running",
                                        [JOB_COMPLETED] = "completed",
                                        [JOB_REJECTED] = "rejected"};
    return names[state];
}

static void find_not_completed(struct summary *summary)
{
    struct table reasons[JOB_REJECTED + 1] = {0};
    for (size_t i = 0; i < summary->outcome->jobs.count; i++) {
        const struct job_record *job = summary->outcome->jobs.items[i];
        if (job->state == JOB_COMPLETED)
            continue;
        void **place = table_place(&reasons[job->state], job->reason, strlen(job->reason));
        if (!*place) {
            *place =
                duplicate(&(struct not_completed){.first = job}, 1, sizeof(struct not_completed));
            APPEND(summary->not_completed, *place);
        }
        ((struct not_completed *)*place)->count++;
    }
    for (size_t i = 0; i < LENGTH(reasons); i++)
        table_release(&reasons[i], NULL);
}

/* Results must not depend on where the scenario lay, nor tell that to those they are sent to. */
static const char *without_file(const char *warning, const char *file)
{
    g_autofree char *place = format_text("%s: ", sanitize_path(file).text);
    if (starts_with(warning, place))
        return warning + strlen(place);
    place[path_file_name(place) - place] = '\0'; /* it may be of a file beside the scenario */
    return warning + (starts_with(warning, place) ? strlen(place) : 0);
}

/* Whether most of its goodput is work of a kind that it has already been seen to lose. */
static bool rests_on_unsaved_work(const struct usage *usage)
{
    return usage->chip_s[LOST] + usage->chip_s[EVICTED] > 0 &&
           usage->unsaved_chip_s > usage->chip_s[PRODUCTIVE] / 2;
}

static void list_warnings(struct summary *summary)
{
    const struct scenario *scenario = summary->scenario;
    for (size_t i = 0; i < scenario->warnings.count; i++)
        APPEND(summary->warnings,
               duplicate_text(without_file(scenario->warnings.items[i].text, scenario->file)));

    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < groups_count(&summary->groups, BY_JOB); i++) {
        const struct group job = groups_at(&summary->groups, BY_JOB, i);
        if (rests_on_unsaved_work(&job.usage) && count++ == 0)
            first = job.name;
    }
    if (first)
        APPEND(summary->warnings,
               format_text("job %s%s: most of its productive time is not saved at the end, and it "
                           "has lost work before; job_goodput counts that time, and "
                           "saved_job_goodput does not",
                           sanitize(first).text, count > 1 ? ", among others" : ""));
}

struct summary summary_of(const struct scenario *scenario, const struct outcome *outcome)
{
    struct summary summary = {scenario, outcome, .groups = groups_measure(scenario, outcome)};
    find_not_completed(&summary);
    list_warnings(&summary);
    return summary;
}

void summary_release(struct summary *summary)
{
    for (size_t i = 0; i < summary->not_completed.count; i++)
        free(summary->not_completed.items[i]);
    free(summary->not_completed.items);
    for (size_t i = 0; i < summary->warnings.count; i++)
        free(summary->warnings.items[i]);
    free(summary->warnings.items);
    groups_release(&summary->groups);
    *summary = (struct summary){0};
}

static struct metric_input input_of(const struct summary *summary, const struct group *group,
                                    enum grouping grouping)
{
    return (struct metric_input){summary->outcome, group, .grouping = grouping};
}

double summary_group_metric(const struct summary *summary, enum grouping grouping,
                            const struct group *group, const char *key)
{
    return metric_compute(metric_find(key, grouping), input_of(summary, group, grouping));
}

double summary_metric(const struct summary *summary, const char *path)
{
    return summary_group_metric(summary, WHOLE_RUN, &summary->groups.all, path);
}

/* Makes the objects that the dotted path goes through. */
static void put_at_path(json_t *object, const char *path, json_t *value)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        json_t *inner = json_object_getn(object, path, dot - path);
        if (!inner)
            json_object_setn_new_nocheck(object, path, dot - path, inner = checked(json_object()));
        object = inner;
    }
    put(object, path, value);
}

static void put_metrics(json_t *object, struct metric_input in)
{
    FOR_EACH_METRIC (row, IN(in.grouping))
        if (row->get && (in.group->service || !metric_is_of_services(row)))

            put_at_path(object, metric_key(&row->metric, in.grouping),
                        json_finite(metric_compute(row, in)));
}

static json_t *group_document(const struct summary *summary, enum grouping grouping,
                              const struct group *group)
{
    json_t *metrics = checked(json_object());
    put_metrics(metrics, input_of(summary, group, grouping));
    return metrics;
}

const char *group_key(const struct group *group, struct short_text *number)
{
    if (!group->name)
        *number = show_exact(group->number);
    return group->name ? group->name : number->text;
}

static void write_groups(const struct deferred_object *object, struct member_writer *writer)
{
    const struct summary *summary = object->context;
    enum grouping grouping = (enum grouping)object->index;
    for (size_t i = 0; i < groups_count(&summary->groups, grouping); i++) {
        const struct group group = groups_at(&summary->groups, grouping, i);
        document_write_member(writer, group_key(&group, &(struct short_text){0}),
                              group_document(summary, grouping, &group));
    }
}

static json_t *held_groups(const struct summary *summary, enum grouping grouping,
                           const struct table *wanted)
{
    json_t *object = checked(json_object());
    size_t count = groups_count(&summary->groups, grouping);
    for (size_t i = 0; i < count && (i < SUMMARY_HELD_GROUPS || (wanted && wanted->count > 0));
         i++) {
        const struct group group = groups_at(&summary->groups, grouping, i);
        struct short_text number;
        const char *key = group_key(&group, &number);
        if (i < SUMMARY_HELD_GROUPS || table_find(wanted, key, strlen(key)))
            put(object, key, group_document(summary, grouping, &group));
    }
    return object;
}

static json_t *not_completed_document(const struct summary *summary)
{
    json_t *list = checked(json_array());
    for (size_t i = 0; i < summary->not_completed.count; i++) {
        const struct not_completed *entry = summary->not_completed.items[i];
        json_t *object = checked(json_object());
        put(object, "state", json_string(job_state_name(entry->first->state)));
        put(object, "reason", json_string_nocheck(entry->first->reason));
        put(object, "jobs", json_integer((json_int_t)entry->count));
        put(object, "first_job", json_string_nocheck(job_name(entry->first).text));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *timing_document(const struct outcome *outcome)
{
    json_t *object = checked(json_object());
    for (enum timing_method method = 0; method < TIMING_METHODS; method++)
        put(object, timing_method_name(method), json_integer((json_int_t)outcome->timed[method]));
    return object;
}

static json_t *warnings_document(const struct summary *summary)
{
    json_t *list = checked(json_array());
    for (size_t i = 0; i < summary->warnings.count; i++)
        json_array_append_new(list, json_string_nocheck(summary->warnings.items[i]));
    return list;
}

struct large_document summary_document(const struct summary *summary, const struct table *wanted)
{
    /* The null keeps a place for end_s before its reason. */
    json_t *object = checked(json_pack(
        "{s:i, s:s, s:I, s:s, s:n, s:s}", "format", SUMMARY_FORMAT, "name", summary->scenario->name,
        "seed", (json_int_t)summary->scenario->seed, "version", PODSIM_VERSION, "end_s",
        "end_reason", end_reason_names[summary->outcome->end_reason]));
    put_metrics(object, input_of(summary, &summary->groups.all, WHOLE_RUN));
    put(object, "timing", timing_document(summary->outcome));
    put(object, "warnings", warnings_document(summary));
    put(object, "not_completed", not_completed_document(summary));
    put(object, "traces", replays_document(summary->scenario, summary->outcome));
    struct large_document document = {.json = object};
    for (enum grouping grouping = BY_JOB; grouping < GROUPINGS; grouping++) {
        json_t *held = held_groups(summary, grouping, wanted);
        put(object, grouping_names[grouping], held);
        APPEND(document.deferred, (struct deferred_object){held, write_groups, summary, grouping});
    }
    return document;
}
