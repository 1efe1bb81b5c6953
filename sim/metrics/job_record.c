#include "sim/metrics/job_record.h"

#include "sim/workload/workload_types.h"

#include <stdlib.h>
#include <string.h>

enum { SLAB_BYTES = 1 << 18 };

/* Zeroed. */
static void *carve(struct record_slabs *slabs, size_t size)
{
    if (size > slabs->room) {
        slabs->room = size + SLAB_BYTES;
        slabs->next = allocate(slabs->room, 1);
        APPEND(slabs->all, slabs->next);
    }
    slabs->room -= size;
    slabs->next += size;
    return slabs->next - size;
}

void record_slabs_release(struct record_slabs *slabs)
{
    for (size_t i = 0; i < slabs->all.count; i++)
        free(slabs->all.items[i]);
    free(slabs->all.items);
}

struct job_record *job_record_create(struct record_slabs *slabs, const struct job_source *source,
                                     const struct job_template *job_template, long long serial)
{
    const struct metric *const *list = job_template->workload->type->metrics;
    size_t metrics = 0;
    while (list && list[metrics])
        metrics++;
    struct job_record *job = carve(slabs, sizeof *job + metrics * sizeof *job->sums);
    *job = (struct job_record){source,
                               job_template,
                               (int)serial,
                               .pool = (short)job_template->first_pool,
                               .first_start_s = NAN,
                               .finish_s = NAN,
                               .undisturbed_s = NAN,
                               .estimate_s = NAN,
                               .reason = ""};
    return job;
}

void job_tally(struct job_record *job, const struct metric *metric, double amount, double weight)
{
    int index = workload_metric_index(job->job_template->workload->type, metric);
    if (index >= 0) {
        job->sums[index].amount += amount;
        job->sums[index].weight += weight;
    }
}

double job_metric(const struct job_record *job, const struct metric *metric)
{
    int index = workload_metric_index(job->job_template->workload->type, metric);
    return index >= 0 && job->sums[index].weight > 0
               ? job->sums[index].amount / job->sums[index].weight
               : NAN;
}

/* Returns the new length. Every line of a log has a name, and snprintf would cost as much as the
 * rest of the line. */
static size_t extend(struct job_name *name, size_t length, const char *text)
{
    size_t more = strnlen(text, sizeof name->text - 1 - length);
    memcpy(name->text + length, text, more);
    name->text[length + more] = '\0';
    return length + more;
}

static void extend_by_number(struct job_name *name, size_t length, int number)
{
    char digits[sizeof "#2147483647"] = "#";
    *put_whole(digits + 1, number) = '\0';
    extend(name, length, digits);
}

void job_name_write(const struct job_record *job, struct job_name *name)
{
    const char *own = job->job_template->name ? job->job_template->name : job->source->name;
    size_t length = extend(name, 0, own);
    const struct trace_job *logged = logged_job(job);
    if (logged && logged->id) {
        length = extend(name, extend(name, length, "#"), job->source->logged_ids + logged->id);
        if (logged->repeat)
            extend_by_number(name, length, logged->repeat + 1);
    } else if (job->source->is_stream) {
        extend_by_number(name, length, job->serial);
    }
}

struct job_name job_name(const struct job_record *job)
{
    struct job_name name;
    job_name_write(job, &name);
    return name;
}
