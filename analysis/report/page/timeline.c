/* Follows each job through the log. */
#include "analysis/report/page/timeline.h"

#include "support/sanitize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct page_timeline page_timeline_open(const struct pods *pods)
{
    return (struct page_timeline){pods, .sets.pods = pods};
}

void page_timeline_release(struct page_timeline *timeline)
{
    page_timeline_release_faults(timeline);
    string_table_release(&timeline->templates);
    unit_sets_release(&timeline->sets);
    free(timeline->lives.items);
    free(timeline->chapters.items);
    free(timeline->waits.items);
    *timeline = (struct page_timeline){0};
}

static struct chapter *current(const struct page_timeline *timeline, const struct log_line *line)
{
    return &timeline->chapters.items[timeline->lives.items[line->row].last_chapter];
}

static void open_chapter(struct page_timeline *timeline, const struct log_line *line)
{
    struct life *life = &timeline->lives.items[line->row];
    int index = (int)timeline->chapters.count;
    if (life->first_chapter != index)
        current(timeline, line)->next = index;
    life->last_chapter = index;
    APPEND(timeline->chapters,
           (struct chapter){line->row, .next = -1, .last_wait = -1, .queued_s = line->time_s,
                            .start_s = INFINITY, .stop_s = INFINITY, .free_s = INFINITY});
}

static void submit(struct page_timeline *timeline, const struct log_line *line)
{
    struct life life = {.size = line->size, .priority = line->priority};
    life.name = text_ref_of(&timeline->templates, line->job);
    life.slice = text_ref_of(&timeline->templates, line->slice);
    life.user = text_ref_of(&timeline->templates, line->user);
    life.first_chapter = (int)timeline->chapters.count;
    APPEND(timeline->lives, life);
    open_chapter(timeline, line);
}

static void note_wait(struct page_timeline *timeline, const struct log_line *line)
{
    struct chapter *chapter = current(timeline, line);
    const char *reason = log_lasting_reason(line, ++chapter->waits_told);
    if (!reason)
        return;
    struct wait wait = {line->time_s, text_ref_of(&timeline->templates, reason),
                        chapter->last_wait};
    if (wait.earlier >= 0 && timeline->waits.items[wait.earlier].since_s == line->time_s) {
        timeline->waits.items[wait.earlier].reason = wait.reason;
        return;
    }
    chapter->last_wait = (int)timeline->waits.count;
    APPEND(timeline->waits, wait);
}

static bool start(struct page_timeline *timeline, const struct log_line *line,
                  struct podsim_error *err)
{
    struct chapter *chapter = current(timeline, line);
    const char *chips = line->chips ? line->chips : "";
    if (!unit_set_parse(&timeline->sets, chips, &chapter->chips))
        return podsim_fail(err, PODSIM_INVALID, "chips: \"%s\" are not chips of this fleet",
                           sanitize(chips).text);
    chapter->start_s = line->time_s;
    chapter->why_started = text_ref_of(&timeline->templates, line->reason);
    timeline->lives.items[line->row].size = chapter->chips.count;
    return true;
}

static void stop(struct page_timeline *timeline, const struct log_line *line, enum ending ending)
{
    struct chapter *chapter = current(timeline, line);
    chapter->stop_s = line->time_s;
    chapter->lost_s = line->lost_s;
    chapter->ending = ending;
    chapter->why_stopped = text_ref_of(&timeline->templates, line->reason);
    if (ending == FINISHED || ending == REJECTED)
        chapter->free_s = line->time_s;
    timeline->finished += ending == FINISHED;
}

static void requeue(struct page_timeline *timeline, const struct log_line *line)
{
    current(timeline, line)->free_s = line->time_s;
    open_chapter(timeline, line);
}

static bool says(const struct log_line *line, const char *what)
{
    return strcmp(line->what, what) == 0;
}

static bool cannot_follow(const struct log_line *line, struct podsim_error *err)
{
    return podsim_fail(err, PODSIM_INVALID, "\"%s\" cannot come next for the job %s",
                       sanitize(line->what).text, sanitize(line->job).text);
}

static bool add_to_queued(struct page_timeline *timeline, const struct log_line *line,
                          struct podsim_error *err)
{
    if (says(line, "start"))
        return start(timeline, line, err);
    if (says(line, "wait"))
        note_wait(timeline, line);
    else if (says(line, "reject"))
        stop(timeline, line, REJECTED);
    else if (!says(line, "requeue")) /* as follows an eviction by a drain */
        return cannot_follow(line, err);
    return true;
}

static bool add_to_started(struct page_timeline *timeline, const struct log_line *line,
                           struct podsim_error *err)
{
    static const char *const stops[] = {
        [FINISHED] = "finish", [BROKE] = "break", [EVICTED_BY] = "evict", [MOVED] = "move"};
    bool has_stopped = current(timeline, line)->ending != UNENDED;
    enum ending ending = MOVED;
    while (ending > UNENDED && !says(line, stops[ending]))
        ending--;
    /* An eviction requeues at once. After a break or a move, a line of its own does. */
    bool goes_back = ending == EVICTED_BY || (has_stopped && says(line, "requeue"));
    if (!goes_back && (has_stopped || ending == UNENDED))
        return cannot_follow(line, err);
    if (!has_stopped)
        stop(timeline, line, ending);
    if (goes_back)
        requeue(timeline, line);
    return true;
}

bool page_timeline_add(struct page_timeline *timeline, const struct log_line *line,
                       struct podsim_error *err)
{
    if (line->time_s < timeline->now_s)
        return podsim_fail(err, PODSIM_INVALID, "time_s: is before that of the line above");
    timeline->now_s = line->time_s;
    if (!line->job)
        return page_timeline_add_event(timeline, line, err);
    if (says(line, "submit") && (size_t)line->row == timeline->lives.count) {
        submit(timeline, line);
        return true;
    }
    if ((size_t)line->row >= timeline->lives.count || isfinite(current(timeline, line)->free_s))
        return cannot_follow(line, err);
    return isfinite(current(timeline, line)->start_s) ? add_to_started(timeline, line, err)
                                                      : add_to_queued(timeline, line, err);
}
