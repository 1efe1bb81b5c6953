#include "sim/network/internal/task_graph.h"

#include <glib.h>
#include <limits.h>
#include <stdlib.h>

enum { MOST_WAITS = UCHAR_MAX - 2, NEVER = UCHAR_MAX };

enum { LANES_TOLD_APART = 64, ANY_LANE = -1 };

/* What is known of a step of the plan. */
struct step_note {
    int ends_with;   /* a task, or -1 for at once */
    int lane;        /* of its message, or else of the next one */
    bool is_grouped; /* it is left out, and a later step of its lane stands for it */
    int last_like;   /* the task of the last such step that was kept */
};

/* What is known of a task while the graph is being made. */
struct draft {
    int after[2];
    bool is_join;
    int waiters;
    int waiter; /* the last */
    int merged_into;
};

struct builder {
    const struct collective_instance *instance;
    const struct round_groups *groups;
    int *route_of_peer;
    struct task_graph graph;
    struct draft *drafts;
};

static int add_task(struct builder *builder, struct task task, struct draft draft)
{
    int index = (int)builder->graph.tasks.count;
    APPEND(builder->graph.tasks, task);
    builder->drafts[index] = draft;
    for (int i = 0; i < 2; i++) {
        if (draft.after[i] >= 0) {
            builder->drafts[draft.after[i]].waiters++;
            builder->drafts[draft.after[i]].waiter = index;
        }
    }
    return index;
}

static bool implies(const struct builder *builder, int task, int other)
{
    return other < 0 || task == other ||
           (task >= 0 &&
            (builder->drafts[task].after[0] == other || builder->drafts[task].after[1] == other));
}

static int add_join(struct builder *builder, int first, int second)
{
    if (implies(builder, first, second))
        return first;
    if (implies(builder, second, first))
        return second;
    return add_task(builder, (struct task){.route = NO_ROUTE},
                    (struct draft){{first, second}, .is_join = true});
}

static int route_to(struct builder *builder, int peer)
{
    if (!builder->route_of_peer[peer]) {
        APPEND(builder->graph.peers, peer);
        APPEND(builder->graph.peer_bytes, 0);
        builder->route_of_peer[peer] = (int)builder->graph.peers.count;
    }
    return builder->route_of_peer[peer];
}

/* Returns the task that ends when the step does, or -1 if that is at once. */
static int add_step(struct builder *builder, const struct podsim_step *step, int after)
{
    bool is_send = step->action == PODSIM_SEND;
    double rounds = podsim_step_has_peer(step) ? round_weight(builder->groups, step->tag.round) : 1;
    if (rounds == 0) {
        if (is_send && builder->groups->repeats_peers)
            route_to(builder, step->peer);
        return after;
    }
    double bytes = is_send ? instance_message_bytes(builder->instance, step)
                           : instance_memory_bytes(builder->instance, step);
    int route = bytes > 0 ? MEMORY_ROUTE : NO_ROUTE;
    const struct task task = {rounds * bytes, is_send ? route_to(builder, step->peer) : route,
                              .rounds = (float)rounds};
    const struct message_end end = {step->peer, step->tag,
                                    add_task(builder, task, (struct draft){.after = {after, -1}})};
    builder->graph.memory_bytes += is_send ? 0 : task.bytes;
    if (is_send) {
        APPEND(builder->graph.sends, end);
        builder->graph.peer_bytes.items[task.route - 1] += task.bytes;
    } else if (podsim_step_has_peer(step)) {
        APPEND(builder->graph.receives, end);
    }
    return end.task;
}

/* A join that only one task waits for becomes more waits of that task. */
static void count_waits(struct builder *builder)
{
    struct task_graph *graph = &builder->graph;
    graph->waits = allocate(graph->tasks.count, 1);
    for (size_t i = 0; i < graph->receives.count; i++)
        graph->waits[graph->receives.items[i].task] = 1;
    for (int i = (int)graph->tasks.count - 1; i >= 0; i--) {
        struct draft *draft = &builder->drafts[i];
        int heir = builder->drafts[draft->waiter].merged_into;
        bool merges = draft->is_join && draft->waiters == 1 && graph->waits[heir] < MOST_WAITS;
        draft->merged_into = merges ? heir : i;
        if (merges) {
            graph->waits[heir]++;
            graph->waits[i] = NEVER;
        } else {
            for (int j = 0; j < 2; j++)
                if (draft->after[j] >= 0)
                    graph->waits[i]++;
            graph->live_tasks++;
        }
    }
}

static void list_waiting(struct builder *builder)
{
    struct task_graph *graph = &builder->graph;
    const struct draft *drafts = builder->drafts;
    int count = (int)graph->tasks.count;
    APPEND(graph->tasks, (struct task){0});
    /* From counts to the ends of runs; filling each run backwards then leaves its start. */
    for (int i = 0; i <= count; i++) {
        graph->waiting.count += i < count && drafts[i].merged_into == i ? drafts[i].waiters : 0;
        graph->tasks.items[i].first_waiting = (int)graph->waiting.count;
    }
    graph->waiting.items = allocate(graph->waiting.count, sizeof(int));
    for (int i = count - 1; i >= 0; i--) {
        for (int j = 0; j < 2; j++) {
            int before = drafts[i].after[j];
            if (before >= 0 && drafts[before].merged_into == before)
                graph->waiting.items[--graph->tasks.items[before].first_waiting] =
                    drafts[i].merged_into;
        }
    }
}

static int by_name(const void *a, const void *b)
{
    const struct message_end *first = a;
    const struct message_end *second = b;
    if (first->tag.lane != second->tag.lane)
        return first->tag.lane - second->tag.lane;
    return first->tag.round != second->tag.round ? first->tag.round - second->tag.round
                                                 : first->peer - second->peer;
}

static int slot_of(const struct podsim_step *step)
{
    return 2 * (step->tag.lane % LANES_TOLD_APART) + (step->action == PODSIM_SEND);
}

static void note_lanes(const struct podsim_plan *plan, const struct round_groups *groups,
                       struct step_note *notes)
{
    int next_kept[2 * LANES_TOLD_APART] = {0}; /* rounds */
    for (int i = plan->count - 1, lane = ANY_LANE; i >= 0; i--) {
        const struct podsim_step *step = &plan->steps[i];
        notes[i].lane = lane = podsim_step_has_peer(step) ? step->tag.lane : lane;
        if (!podsim_step_has_peer(step))
            continue;
        int *kept = &next_kept[slot_of(step)];
        if (round_weight(groups, step->tag.round) > 0)
            *kept = step->tag.round;
        else
            notes[i].is_grouped =
                *kept > step->tag.round && *kept - step->tag.round < round_weight(groups, *kept);
    }
}

/* A step that is left out hands what it waits for on to its own lane. Handed to other lanes too,
 * that would make a barrier of each group, so they wait for the last like step that was kept. */
static int task_before(const struct step_note *notes, int step, int before)
{
    if (before == PODSIM_AT_ONCE)
        return -1;
    return notes[before].is_grouped && notes[before].lane != notes[step].lane
               ? notes[before].last_like
               : notes[before].ends_with;
}

static void add_steps(struct builder *builder, const struct podsim_plan *plan)
{
    g_autofree struct step_note *notes = allocate(plan->count, sizeof *notes);
    if (builder->groups->repeats_peers)
        note_lanes(plan, builder->groups, notes);
    int last_kept[2 * LANES_TOLD_APART] = {0}; /* tasks, plus one */
    for (int i = 0; i < plan->count; i++) {
        const struct podsim_step *step = &plan->steps[i];
        int after = task_before(notes, i, step->after[0]);
        notes[i].ends_with = step->action == PODSIM_JOIN
                                 ? add_join(builder, after, task_before(notes, i, step->after[1]))
                                 : add_step(builder, step, after);
        if (podsim_step_has_peer(step) && notes[i].ends_with != after)
            last_kept[slot_of(step)] = notes[i].ends_with + 1;
        notes[i].last_like = last_kept[slot_of(step)] - 1;
    }
}

struct task_graph task_graph_of(const struct collective_instance *instance,
                                const struct podsim_plan *plan, const struct round_groups *groups,
                                int *route_of_peer)
{
    g_autofree struct draft *drafts = allocate(plan->count, sizeof *drafts);
    struct builder builder = {instance, groups, route_of_peer, .drafts = drafts};
    add_steps(&builder, plan);
    count_waits(&builder);
    list_waiting(&builder);
    struct task_graph *graph = &builder.graph;
    if (graph->receives.count > 1)
        qsort(graph->receives.items, graph->receives.count, sizeof(struct message_end), by_name);
    for (size_t i = 0; i < graph->peers.count; i++)
        route_of_peer[graph->peers.items[i]] = 0;
    return *graph;
}

void task_graph_release(struct task_graph *graph)
{
    free(graph->tasks.items);
    free(graph->waits);
    free(graph->waiting.items);
    free(graph->peers.items);
    free(graph->peer_bytes.items);
    free(graph->sends.items);
    free(graph->receives.items);
}

int task_graph_find_receive(const struct task_graph *graph, int peer, struct podsim_tag tag)
{
    const struct message_end *found =
        graph->receives.count == 0
            ? NULL
            : bsearch(&(struct message_end){peer, .tag = tag}, graph->receives.items,
                      graph->receives.count, sizeof *found, by_name);
    return found ? found->task : -1;
}
