/* Follows each job through the log. */
#include "analysis/report/page/chronicle.h"

#include "support/sanitize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct chronicle chronicle_open(const struct pods *pods)
{
    return (struct chronicle){pods, .sets.pods = pods};
}

void chronicle_release(struct chronicle *chronicle)
{
    chronicle_release_faults(chronicle);
    pool_release(&chronicle->wordings);
    unit_sets_release(&chronicle->sets);
    free(chronicle->lives.items);
    free(chronicle->chapters.items);
    free(chronicle->waits.items);
    *chronicle = (struct chronicle){0};
}

static struct chapter *current(const struct chronicle *chronicle, const struct log_line *line)
{
    return &chronicle->chapters.items[chronicle->lives.items[line->row].last_chapter];
}

static void open_chapter(struct chronicle *chronicle, const struct log_line *line)
{
    struct life *life = &chronicle->lives.items[line->row];
    int index = (int)chronicle->chapters.count;
    if (life->first_chapter != index)
        current(chronicle, line)->next = index;
    life->last_chapter = index;
    APPEND(chronicle->chapters,
           (struct chapter){line->row, .next = -1, .last_wait = -1, .queued_s = line->time_s,
                            .start_s = INFINITY, .stop_s = INFINITY, .free_s = INFINITY});
}

static void submit(struct chronicle *chronicle, const struct log_line *line)
{
    struct life life = {.size = line->size, .priority = line->priority};
    life.name = phrase_of(&chronicle->wordings, line->job);
    life.slice = phrase_of(&chronicle->wordings, line->slice);
    life.user = phrase_of(&chronicle->wordings, line->user);
    life.first_chapter = (int)chronicle->chapters.count;
    APPEND(chronicle->lives, life);
    open_chapter(chronicle, line);
}

static void note_wait(struct chronicle *chronicle, const struct log_line *line)
{
    struct chapter *chapter = current(chronicle, line);
    const char *reason = log_lasting_reason(line, ++chapter->waits_told);
    if (!reason)
        return;
    struct wait wait = {line->time_s, phrase_of(&chronicle->wordings, reason), chapter->last_wait};
    if (wait.earlier >= 0 && chronicle->waits.items[wait.earlier].since_s == line->time_s) {
        chronicle->waits.items[wait.earlier].reason = wait.reason;
        return;
    }
    chapter->last_wait = (int)chronicle->waits.count;
    APPEND(chronicle->waits, wait);
}

static bool start(struct chronicle *chronicle, const struct log_line *line,
                  struct podsim_error *err)
{
    struct chapter *chapter = current(chronicle, line);
    const char *chips = line->chips ? line->chips : "";
    if (!unit_set_parse(&chronicle->sets, chips, &chapter->chips))
        return podsim_fail(err, PODSIM_INVALID, "chips: \"%s\" are not chips of this fleet",
                           sanitize(chips).text);
    chapter->start_s = line->time_s;
    chapter->why_started = phrase_of(&chronicle->wordings, line->reason);
    chronicle->lives.items[line->row].size = chapter->chips.count;
    return true;
}

static void stop(struct chronicle *chronicle, const struct log_line *line, enum ending ending)
{
    struct chapter *chapter = current(chronicle, line);
    chapter->stop_s = line->time_s;
    chapter->lost_s = line->lost_s;
    chapter->ending = ending;
    chapter->why_stopped = phrase_of(&chronicle->wordings, line->reason);
    if (ending == FINISHED || ending == REJECTED)
        chapter->free_s = line->time_s;
    chronicle->finished += ending == FINISHED;
}

static void requeue(struct chronicle *chronicle, const struct log_line *line)
{
    current(chronicle, line)->free_s = line->time_s;
    open_chapter(chronicle, line);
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

static bool add_to_queued(struct chronicle *chronicle, const struct log_line *line,
                          struct podsim_error *err)
{
    if (says(line, "start"))
        return start(chronicle, line, err);
    if (says(line, "wait"))
        note_wait(chronicle, line);
    else if (says(line, "reject"))
        stop(chronicle, line, REJECTED);
    else if (!says(line, "requeue")) /* as follows an eviction by a drain */
        return cannot_follow(line, err);
    return true;
}

static bool add_to_started(struct chronicle *chronicle, const struct log_line *line,
                           struct podsim_error *err)
{
    static const char *const stops[] = {
        [FINISHED] = "finish", [BROKE] = "break", [EVICTED_BY] = "evict", [MOVED] = "move"};
    bool has_stopped = current(chronicle, line)->ending != UNENDED;
    enum ending ending = MOVED;
    while (ending > UNENDED && !says(line, stops[ending]))
        ending--;
    /* An eviction requeues at once. After a break or a move, a line of its own does. */
    bool goes_back = ending == EVICTED_BY || (has_stopped && says(line, "requeue"));
    if (!goes_back && (has_stopped || ending == UNENDED))
        return cannot_follow(line, err);
    if (!has_stopped)
        stop(chronicle, line, ending);
    if (goes_back)
        requeue(chronicle, line);
    return true;
}

bool chronicle_add(struct chronicle *chronicle, const struct log_line *line,
                   struct podsim_error *err)
{
    if (line->time_s < chronicle->now_s)
        return podsim_fail(err, PODSIM_INVALID, "time_s: is before that of the line above");
    chronicle->now_s = line->time_s;
    if (!line->job)
        return chronicle_add_event(chronicle, line, err);
    if (says(line, "submit") && (size_t)line->row == chronicle->lives.count) {
        submit(chronicle, line);
        return true;
    }
    if ((size_t)line->row >= chronicle->lives.count || isfinite(current(chronicle, line)->free_s))
        return cannot_follow(line, err);
    return isfinite(current(chronicle, line)->start_s) ? add_to_started(chronicle, line, err)
                                                       : add_to_queued(chronicle, line, err);
}
