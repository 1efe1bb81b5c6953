/* Downsamplers first mark what fits: attempts, then faults, then the chips of those attempts. What
 * they marked is then packed, and the templates share the bytes that are left. */
#include "analysis/report/page/history.h"

#include "analysis/report/page/downsampler.h"
#include "support/document.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Jobs come first, and leave the rest at least this much. */
enum { RESERVED_BYTES = 2200000 };

/* As many as web/run_lists.js shows. */
enum { LISTED_WAITS = 10 };

struct history {
    struct page_timeline *timeline;
    const struct clock *clock;
    size_t room; /* in bytes, for what is being chosen */
    size_t kept; /* of those */
    struct packed scratch;
};

static int64_t ticks(const struct history *history, double time_s)
{
    return clock_ticks(history->clock, time_s);
}

static void pack_job(const struct history *history, const struct job_history *job_history,
                     struct packed *out)
{
    const struct string_table *templates = &history->timeline->templates;
    pack_text_ref(out, templates, job_history->name);
    pack_text_ref(out, templates, job_history->slice);
    pack_text_ref(out, templates, job_history->user);
    pack_whole(out, job_history->size);
    pack_signed(out, job_history->priority);
    pack_whole(out, job_history->kept_attempts);
}

/* Lists those that took any time, the last first, and returns how many. */
static int list_waits(const struct history *history, const struct attempt_span *attempt,
                      const struct wait *waits[LOGGED_WAIT_CHANGES])
{
    int count = 0;
    for (int i = attempt->last_wait; i >= 0; i = history->timeline->waits.items[i].earlier)
        if (history->timeline->waits.items[i].since_s < attempt->start_s)
            waits[count++] = &history->timeline->waits.items[i];
    return count;
}

static void pack_run(const struct history *history, const struct attempt_span *attempt,
                     struct packed *out)
{
    int64_t stop = ticks(history, attempt->stop_s);
    int64_t length = stop - ticks(history, attempt->start_s);
    pack_whole(out, length);
    pack_text_ref(out, &history->timeline->templates, attempt->why_started);
    pack_unit_set(out, &history->timeline->sets, attempt->chips);
    if (attempt->ending == UNENDED || attempt->ending == FINISHED)
        return;
    int64_t lost = ticks(history, attempt->lost_s);
    pack_whole(out, MIN(lost, length));
    pack_whole(out, ticks(history, attempt->free_s) - stop);
}

/* `since` is when the attempt packed before it was queued. */
static void pack_attempt(const struct history *history, const struct attempt_span *attempt,
                         int64_t since, struct packed *out)
{
    const struct string_table *templates = &history->timeline->templates;
    const struct wait *waits[LOGGED_WAIT_CHANGES];
    int count = list_waits(history, attempt, waits);
    int64_t at = ticks(history, attempt->queued_s);
    pack_signed(out, at - since);
    pack_whole(out, (count * 2 + (isfinite(attempt->start_s) ? 1 : 0)) * ENDINGS + attempt->ending);
    while (count-- > 0) {
        int64_t end = ticks(history, count > 0 ? waits[count - 1]->since_s : attempt->start_s);
        pack_whole(out, end - at);
        pack_text_ref(out, templates, waits[count]->reason);
        at = end;
    }
    if (isfinite(attempt->start_s))
        pack_run(history, attempt, out);
    if (attempt->ending > FINISHED)
        pack_text_ref(out, templates, attempt->why_stopped);
}

static int level_of_attempt(void *context, size_t item)
{
    const struct history *history = context;
    const struct attempt_span *attempt = &history->timeline->attempts.items[item];
    if (history->timeline->jobs.items[attempt->job].is_listed)
        return 0;
    if (isfinite(attempt->start_s))
        return downsample_level(history->clock, attempt->start_s, attempt->free_s);
    return MAP_LEVELS; /* it is on no map */
}

static size_t use_templates(const struct history *history, const struct attempt_span *attempt)
{
    const struct string_table *templates = &history->timeline->templates;
    const struct job_history *job_history = &history->timeline->jobs.items[attempt->job];
    const struct wait *waits[LOGGED_WAIT_CHANGES];
    size_t bytes = text_ref_use(templates, attempt->why_started);
    bytes += text_ref_use(templates, attempt->why_stopped);
    for (int count = list_waits(history, attempt, waits); count-- > 0;)
        bytes += text_ref_use(templates, waits[count]->reason);
    const struct text_ref of_job[] = {job_history->name, job_history->slice, job_history->user};
    for (size_t i = 0; i < LENGTH(of_job) && job_history->kept_attempts == 0; i++)
        bytes += text_ref_use(templates, of_job[i]);
    return bytes;
}

static void spend(struct history *history, size_t bytes)
{
    history->room -= MIN(bytes, history->room);
}

static bool keep_attempt(void *context, size_t item)
{
    struct history *history = context;
    struct attempt_span *attempt = &history->timeline->attempts.items[item];
    struct job_history *job_history = &history->timeline->jobs.items[attempt->job];
    if (history->room == 0 || history->kept == HISTORY_RUNS)
        return false;
    /* Which attempt will come before it is not known yet, so its time is counted in full. */
    history->scratch.count = 0;
    pack_attempt(history, attempt, -history->clock->end, &history->scratch);
    if (job_history->kept_attempts == 0)
        pack_job(history, job_history, &history->scratch);
    spend(history, history->scratch.count + use_templates(history, attempt));
    attempt->is_kept = true;
    job_history->kept_attempts++;
    history->kept++;
    return true;
}

static int level_of_placement(void *context, size_t item)
{
    const struct history *history = context;
    const struct attempt_span *attempt = &history->timeline->attempts.items[item];
    return attempt->is_kept && attempt->chips.count > 0 ? level_of_attempt(context, item) : -1;
}

static bool keep_units(struct history *history, struct unit_set units)
{
    size_t bytes = unit_set_bytes(&history->timeline->sets, units);
    if (bytes > history->room)
        return false;
    unit_set_use(&history->timeline->sets, units);
    spend(history, bytes);
    return true;
}

static bool keep_placement(void *context, size_t item)
{
    struct history *history = context;
    return keep_units(history, history->timeline->attempts.items[item].chips);
}

static void pack_fault(const struct history *history, const struct fault_span *fault, int64_t since,
                       struct packed *out)
{
    const struct page_timeline *timeline = history->timeline;
    const struct partial_repair *repairs = timeline->repairs.items;
    bool is_fraction = fault_types[fault->kind].unit == QUANTITY_FRACTION;
    int64_t from = ticks(history, fault->from_s);
    pack_whole(out, from - since);
    pack_whole(out, isinf(fault->to_s) ? 0 : 1 + ticks(history, fault->to_s) - from);
    pack_whole(out, fault->kind * FAULT_SCOPES + fault->scope);
    pack_whole(out,
               (uint64_t)fmin(is_fraction ? ceil(fault->value * 1e4 - 1e-9) : fault->value, 1e15));
    pack_text_ref(out, &timeline->templates, fault->name);
    pack_text_ref(out, &timeline->templates, fault->target);
    pack_unit_set(out, &timeline->sets, fault->units);
    for (int i = fault->last_repair; i >= 0; i = repairs[i].earlier) {
        pack_whole(out, 1 + ticks(history, repairs[i].time_s) - from);
        pack_unit_set(out, &timeline->sets, repairs[i].units);
    }
    pack_whole(out, 0);
}

static int level_of_fault(void *context, size_t item)
{
    const struct history *history = context;
    const struct fault_span *fault = &history->timeline->faults.items[item];
    return downsample_level(history->clock, fault->from_s, fault->to_s);
}

static bool keep_fault(void *context, size_t item)
{
    struct history *history = context;
    const struct page_timeline *timeline = history->timeline;
    const struct partial_repair *repairs = timeline->repairs.items;
    struct fault_span *fault = &timeline->faults.items[item];
    if (history->room == 0 || history->kept == HISTORY_FAULTS)
        return false;
    history->scratch.count = 0;
    pack_fault(history, fault, 0, &history->scratch);
    bool fits = history->scratch.count <= history->room && keep_units(history, fault->units);
    for (int i = fault->last_repair; fits && i >= 0; i = repairs[i].earlier)
        fits = keep_units(history, repairs[i].units);
    if (!fits || history->scratch.count > history->room)
        return false;
    spend(history, history->scratch.count + text_ref_use(&timeline->templates, fault->name));
    spend(history, text_ref_use(&timeline->templates, fault->target));
    fault->is_kept = true;
    history->kept++;
    return true;
}

static json_t *jobs_json(const struct history *history, size_t *shown)
{
    const struct page_timeline *timeline = history->timeline;
    struct packed packed = {0};
    int64_t since = 0;
    for (size_t row = 0; row < timeline->jobs.count; row++) {
        const struct job_history *job_history = &timeline->jobs.items[row];
        if (job_history->kept_attempts == 0)
            continue;
        ++*shown;
        pack_job(history, job_history, &packed);
        for (int i = job_history->first_attempt; i >= 0; i = timeline->attempts.items[i].next) {
            const struct attempt_span *attempt = &timeline->attempts.items[i];
            if (!attempt->is_kept)
                continue;
            pack_attempt(history, attempt, since, &packed);
            since = ticks(history, attempt->queued_s);
        }
    }
    return packed_json(&packed);
}

static json_t *faults_json(const struct history *history)
{
    struct packed packed = {0};
    int64_t since = 0;
    for (size_t i = 0; i < history->timeline->faults.count; i++) {
        const struct fault_span *fault = &history->timeline->faults.items[i];
        if (!fault->is_kept)
            continue;
        pack_fault(history, fault, since, &packed);
        since = ticks(history, fault->from_s);
    }
    return packed_json(&packed);
}

/* Lets a downsampler use up to `room` of the bytes that are `left`, and reports what it kept. */
static json_t *downsample_within(struct history *history, struct downsampler downsampler,
                                 size_t room, size_t *left)
{
    history->room = room;
    history->kept = 0;
    int levels = downsample(&downsampler);
    *left -= room - history->room;
    return checked(json_pack("{s:I, s:I, s:i, s:b}", "of", (json_int_t)downsampler.count, "kept",
                             (json_int_t)history->kept, "levels", levels, "whole",
                             levels == DOWNSAMPLE_LEVELS));
}

/* What they took in fact, which is less than the downsamplers had to allow. */
static size_t bytes_taken(const json_t *jobs, const json_t *faults, const json_t *patterns)
{
    size_t bytes = json_string_length(jobs) + json_string_length(faults);
    for (size_t i = 0; i < json_array_size(patterns); i++)
        bytes += json_string_length(json_array_get(patterns, i)) + sizeof "\"\"";
    return bytes;
}

static void list_longest_waits(const struct history *history)
{
    const struct page_timeline *timeline = history->timeline;
    double end_s = (double)history->clock->end / history->clock->ticks_per_s;
    struct job_history *jobs[LISTED_WAITS] = {0};
    double waits_s[LISTED_WAITS] = {0}; /* descending */
    for (size_t row = 0; row < timeline->jobs.count; row++) {
        double wait_s = page_timeline_wait_s(timeline, &timeline->jobs.items[row], end_s);
        int place = LISTED_WAITS - 1;
        if (wait_s <= waits_s[place])
            continue;
        for (; place > 0 && wait_s > waits_s[place - 1]; place--) {
            waits_s[place] = waits_s[place - 1];
            jobs[place] = jobs[place - 1];
        }
        waits_s[place] = wait_s;
        jobs[place] = &timeline->jobs.items[row];
    }
    for (int i = 0; i < LISTED_WAITS && jobs[i]; i++)
        jobs[i]->is_listed = true;
}

static json_t *choose(struct history *history)
{
    const struct page_timeline *timeline = history->timeline;
    const struct downsampler runs = {timeline->attempts.count, history, level_of_attempt,
                                     keep_attempt};
    const struct downsampler faults = {timeline->faults.count, history, level_of_fault, keep_fault};
    const struct downsampler placements = {timeline->attempts.count, history, level_of_placement,
                                           keep_placement};
    size_t left = HISTORY_BYTES;
    json_t *sampling = checked(json_object());
    put(sampling, "runs", downsample_within(history, runs, left - RESERVED_BYTES, &left));
    put(sampling, "faults", downsample_within(history, faults, left / 3, &left));
    size_t for_templates = templates_extra_bytes(&timeline->templates);
    size_t room = left - MIN(for_templates, left / 3);
    put(sampling, "places", downsample_within(history, placements, room, &left));
    free(history->scratch.items);
    return sampling;
}

json_t *history_json(struct page_timeline *timeline, const struct clock *clock)
{
    struct history history = {timeline, clock, .room = 0};
    list_longest_waits(&history);
    json_t *sampling = choose(&history);
    string_table_renumber(&timeline->templates);
    string_table_renumber(&timeline->sets.patterns);

    size_t shown = 0;
    size_t shortened = 0;
    json_t *jobs = jobs_json(&history, &shown);
    json_t *faults = faults_json(&history);
    json_t *patterns = patterns_json(&timeline->sets);
    size_t taken = bytes_taken(jobs, faults, patterns);
    json_t *templates = templates_json(
        &timeline->templates, taken < HISTORY_BYTES ? HISTORY_BYTES - taken : 0, &shortened);
    put(sampling, "jobs", json_integer((json_int_t)shown));
    put(sampling, "shortened", json_integer((json_int_t)shortened));
    return checked(json_pack("{s:o, s:o, s:o, s:o, s:o}", "sifted", sampling, "wordings", templates,
                             "patterns", patterns, "jobs", jobs, "faults", faults));
}
