/* Plays one team's plans without time or data. Real ranks would find a deadlock only by a timeout.
 */
#include "sim/network/internal/audit.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { NONE = -1, SLOTS = 3, MESSAGE = 2 };

/* A step of some rank, with the steps that it waits for. */
struct plan_step {
    int after[SLOTS];
};

struct end {
    int name[4]; /* from, to, lane and round */
    bool receives;
    int step;
    uint64_t elements;
};

struct dependency_check {
    const char *name;
    LIST(struct plan_step) steps;
    LIST(struct end) ends;
};

static void add_plan(struct dependency_check *it, int rank, const struct podsim_plan *plan)
{
    int first = (int)it->steps.count;
    for (int i = 0; i < plan->count; i++) {
        const struct podsim_step *step = &plan->steps[i];
        struct plan_step own = {{NONE, NONE, NONE}};
        for (int slot = 0; slot < MESSAGE; slot++)
            if (step->after[slot] != PODSIM_AT_ONCE)
                own.after[slot] = first + step->after[slot];
        APPEND(it->steps, own);
        if (!podsim_step_has_peer(step))
            continue;
        bool receives = step->action != PODSIM_SEND;
        APPEND(it->ends, (struct end){{receives ? step->peer : rank, receives ? rank : step->peer,
                                       step->tag.lane, step->tag.round},
                                      receives,
                                      first + i,
                                      podsim_range_elements(receives ? &step->to : &step->from)});
    }
}

static int by_name(const void *a, const void *b)
{
    const struct end *first = a;
    const struct end *second = b;
    for (size_t i = 0; i < LENGTH(first->name); i++)
        if (first->name[i] != second->name[i])
            return first->name[i] < second->name[i] ? -1 : 1;
    return first->receives - second->receives;
}

static bool refuse(const struct dependency_check *it, const struct end *end, const char *flaw,
                   struct podsim_error *err)
{
    return podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                       "%s: the message from rank %d to rank %d in lane %d, round %d %s", it->name,
                       end->name[0], end->name[1], end->name[2], end->name[3], flaw);
}

static const char *flaw_of_pair(const struct end *first, size_t left)
{
    size_t count = 1;
    while (count < left && memcmp(first[count].name, first->name, sizeof first->name) == 0)
        count++;
    if (first->receives)
        return "is awaited, and never sent";
    if (!first[count - 1].receives)
        return "is sent, and never received";
    if (count > 2)
        return "is planned twice; give each its own lane or round";
    return first[0].elements == first[1].elements ? NULL : "has another size than its receive";
}

/* Leaves each receive after its send. */
static bool pair_up(struct dependency_check *it, struct podsim_error *err)
{
    if (it->ends.count > 0)
        qsort(it->ends.items, it->ends.count, sizeof(struct end), by_name);
    for (size_t i = 0; i < it->ends.count; i += 2) {
        const struct end *send = &it->ends.items[i];
        const char *flaw = flaw_of_pair(send, it->ends.count - i);
        if (flaw)
            return refuse(it, send, flaw, err);
        it->steps.items[send[1].step].after[MESSAGE] = send->step;
    }
    return true;
}

enum progress { UNSEEN, AWAITED, DONE };

/* Finishes a step and all that it waits for, or returns a receive that waits for itself. */
static int finish(const struct dependency_check *it, int goal, unsigned char *progress,
                  struct int_list *path)
{
    APPEND(*path, goal);
    while (path->count > 0) {
        int step = path->items[path->count - 1];
        const int *after = it->steps.items[step].after;
        progress[step] = AWAITED;
        int slot = 0;
        while (slot < SLOTS && (after[slot] == NONE || progress[after[slot]] == DONE))
            slot++;
        if (slot == SLOTS)
            progress[path->items[--path->count]] = DONE;
        else if (progress[after[slot]] == UNSEEN)
            APPEND(*path, after[slot]);
        else
            break;
    }
    /* Steps wait only for earlier ones of their rank, so a cycle passes through a message. */
    for (size_t i = path->count; i-- > 0;) {
        int send = it->steps.items[path->items[i]].after[MESSAGE];
        if (send != NONE && progress[send] == AWAITED)
            return path->items[i];
    }
    return NONE;
}

static bool check_progress(const struct dependency_check *it, struct podsim_error *err)
{
    unsigned char *progress = allocate(it->steps.count, 1);
    struct int_list path = {0};
    int stuck = NONE;
    for (size_t step = 0; stuck == NONE && step < it->steps.count; step++)
        stuck = finish(it, (int)step, progress, &path);
    free(progress);
    free(path.items);
    for (size_t i = 0; stuck != NONE && i < it->ends.count; i++)
        if (it->ends.items[i].step == stuck)
            return refuse(it, &it->ends.items[i],
                          "is never sent: the ranks wait for each other for ever", err);
    return true;
}

bool audit_messages(const struct audit *audit, struct podsim_error *err)
{
    const struct podsim_group team = podsim_team(audit->group, audit->call);
    int ranks = podsim_group_ranks(&team);
    struct dependency_check it = {.name = audit->algorithm->name};
    struct podsim_plan plan = {0};
    bool sound = true;
    int rank = 0;
    for (; sound && rank < ranks && it.steps.count <= audit->most_steps; rank++) {
        sound = audit_plan(audit, rank, &plan, err);
        if (sound)
            add_plan(&it, rank, &plan);
    }
    sound = sound && (rank < ranks || (pair_up(&it, err) && check_progress(&it, err)));
    podsim_plan_release(&plan);
    free(it.steps.items);
    free(it.ends.items);
    return sound;
}
