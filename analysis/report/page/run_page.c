#include "analysis/report/page/run_page.h"

#include "analysis/report/page/excerpt.h"
#include "analysis/report/page/history.h"
#include "analysis/report/page/page.h"
#include "analysis/report/page/series_data.h"
#include "analysis/results/summary.h"
#include "support/document.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_SIZES = 16 };

static json_t *axes_json(const struct podsim_shape *shape)
{
    return checked(json_pack("[i, i, i]", shape->size[0], shape->size[1], shape->size[2]));
}

static json_t *pods_json(const struct pods *pods)
{
    json_t *list = checked(json_array());
    for (const struct pod_kind *kind = pods->kinds; kind < pods->kinds + pods->kind_count; kind++) {
        json_array_append_new(
            list,
            json_pack("{s:s, s:s, s:s, s:i, s:o, s:o, s:i, s:i, s:i, s:i}", "name", kind->name,
                      "device", kind->model->name, "fabric", fabric_names[kind->fabric], "axes",
                      kind->shape.axes, "shape", axes_json(&kind->shape), "host",
                      axes_json(&kind->host), "count", kind->count, "chips", kind->each[UNIT_CHIP],
                      "hosts", kind->each[UNIT_HOST], "cubes", kind->each[UNIT_CUBE]));
    }
    return list;
}

static json_t *timeline_json(const struct run_page_input *input, const struct clock *clock)
{
    struct packed packed = {0};
    int64_t since = 0;
    for (const struct timeline_sample *it = input->samples;
         it < input->samples + input->sample_count; it++) {
        pack_whole(&packed, clock_ticks(clock, it->time_s) - since);
        since = clock_ticks(clock, it->time_s);
        const int counts[] = {it->queued_jobs, it->running_jobs, it->healthy_chips, it->busy_chips,
                              it->largest_free_slice};
        for (size_t i = 0; i < LENGTH(counts); i++)
            pack_whole(&packed, counts[i]);
    }
    return packed_json(&packed);
}

struct job_wait {
    int size;
    double wait_s;
};

static struct job_wait *list_waits(const struct page_timeline *timeline, double end_s,
                                   size_t *count)
{
    struct job_wait *waits = allocate(timeline->jobs.count, sizeof *waits);
    const struct attempt_span *attempts = timeline->attempts.items;
    for (size_t row = 0; row < timeline->jobs.count; row++) {
        const struct job_history *job_history = &timeline->jobs.items[row];
        if (attempts[job_history->first_attempt].ending != REJECTED)
            waits[(*count)++] = (struct job_wait){
                job_history->size, page_timeline_wait_s(timeline, job_history, end_s)};
    }
    return waits;
}

static bool has_many_sizes(const struct job_wait *waits, size_t count)
{
    int sizes[MAX_SIZES + 1];
    int distinct = 0;
    for (size_t i = 0; i < count && distinct <= MAX_SIZES; i++) {
        int known = 0;
        for (sizes[distinct] = waits[i].size; sizes[known] != waits[i].size;)
            known++;
        distinct += known == distinct;
    }
    return distinct > MAX_SIZES;
}

/* The classes of the jobs in ascending order, and those of one class by their waits. A class is a
 * size or, if there are many, a power of two that is no less. */
static struct indexed_value *sort_into_classes(const struct job_wait *waits, size_t count)
{
    struct indexed_value *order = allocate(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct indexed_value){waits[i].wait_s, i};
    sort_by_value(order, count);
    bool are_grouped = has_many_sizes(waits, count);
    for (size_t i = 0; i < count; i++) {
        int size = waits[order[i].index].size;
        order[i].value = are_grouped ? exp2(ceil(log2(MAX(size, 1)))) : size;
    }
    sort_by_value(order, count);
    return order;
}

/* Of all jobs, shown or not. Many sizes are grouped, which the summary's percentiles do not allow.
 */
static json_t *waits_json(const struct page_timeline *timeline, double end_s)
{
    size_t count = 0;
    g_autofree struct job_wait *waits = list_waits(timeline, end_s, &count);
    g_autofree struct indexed_value *order = sort_into_classes(waits, count);
    g_autofree double *waits_s = allocate(count, sizeof *waits_s);
    json_t *list = checked(json_array());
    for (size_t first = 0, end = 0; first < count; first = end) {
        int least = waits[order[first].index].size;
        int most = least;
        for (; end < count && order[end].value == order[first].value; end++) {
            const struct job_wait *job = &waits[order[end].index];
            waits_s[end] = job->wait_s;
            least = MIN(least, job->size);
            most = MAX(most, job->size);
        }
        struct statistic statistic = statistic_of(waits_s + first, end - first);
        json_array_append_new(list, json_pack("{s:i, s:i, s:I, s:o}", "least", least, "most", most,
                                              "jobs", (json_int_t)(end - first), "wait_s",
                                              statistic_document(&statistic)));
    }
    return list;
}

void write_run_page(const struct run_page_input *input, FILE *stream)
{
    double end_s = json_number_value(json_object_get(input->summary, "end_s"));
    const struct clock clock = clock_until(end_s);
    json_t *data = checked(
        json_pack("{s:O, s:o, s:o, s:f, s:I, s:o, s:o, s:o}", "summary", input->summary, "scenario",
                  excerpt_of_scenario(input->scenario), "pods", pods_json(input->timeline->pods),
                  "ticks_per_s", clock.ticks_per_s, "end", (json_int_t)clock.end, "waits",
                  waits_json(input->timeline, end_s), "timeline", timeline_json(input, &clock),
                  "history", history_json(input->timeline, &clock)));
    put(data, "series", series_data(json_object_get(input->series, "series"), &clock));
    page_write(run_page, json_string_value(json_object_get(input->summary, "name")), data, stream);
}
