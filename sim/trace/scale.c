/* scale_load: more or fewer of a log's jobs, over the same span. A larger factor keeps every job
 * that a smaller one has, so a sweep over it moves one way. */
#include "sim/trace/reading.h"

#include "support/limits.h"

#include <math.h>
#include <stdlib.h>

/* Jobs with the lowest keys get the copies that do not go round. Steps of the golden ratio
 * spread those evenly, and fall in with no rhythm of the log. The ends come first, for the span. */
static uint64_t sampling_key(size_t job, size_t count)
{
    return job > 0 && job == count - 1 ? 1 : job * 0x9e3779b97f4a7c15U;
}

static int compare_keys(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* The key that exactly `sampled` others are below. */
static uint64_t cutoff(size_t sampled, size_t count)
{
    g_autofree uint64_t *keys = allocate(count, sizeof *keys);
    for (size_t job = 0; job < count; job++)
        keys[job] = sampling_key(job, count);
    qsort(keys, count, sizeof *keys, compare_keys);
    return keys[sampled];
}

/* Copies arrive evenly until the next job does, since all at once they would be a burst. */
static void append_copies(struct trace *trace, struct trace_job job, double gap_s, size_t copies)
{
    double first_s = job.submit_s;
    for (size_t copy = 0; copy < copies; copy++) {
        job.submit_s = first_s + gap_s * (double)copy / (double)copies;
        APPEND(trace->jobs, job);
        job.wait_s = NAN;
    }
}

void scale_load(struct reading *reading)
{
    struct trace *trace = reading->trace;
    size_t count = trace->jobs.count;
    size_t wanted = (size_t)fmax(1, round(reading->options->scale_load * (double)count));
    if (wanted > MAX_JOBS)
        text_fail(reading->file, 0, "scale_load makes more jobs than the limit of %s",
                  show_count(MAX_JOBS).text);
    if (wanted > MAX_JOBS || wanted == count)
        return;

    uint64_t threshold = cutoff(wanted % count, count);
    g_autofree struct trace_job *logged = g_steal_pointer(&trace->jobs.items);
    trace->jobs.count = trace->jobs.capacity = 0;
    for (size_t i = 0; i < count; i++)
        append_copies(trace, logged[i],
                      i + 1 < count ? logged[i + 1].submit_s - logged[i].submit_s : 0,
                      wanted / count + (sampling_key(i, count) < threshold));
}
