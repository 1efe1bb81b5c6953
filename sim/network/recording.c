#include "sim/network/recording.h"

#include "sim/network/internal/piece_tracker.h"
#include "sim/network/internal/single_collective.h"
#include "sim/network/internal/timer_state.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

struct node_notes {
    int chip;
    int step;
    int message; /* that it sends or receives, from 1 */
    bool reduces;
    struct podsim_step *planned;   /* NULL unless the data is followed */
    struct tracked_pieces arrived; /* at a receive */
};

struct recorder {
    const struct program *program;
    struct node_notes *nodes;
    struct recording recording;
    struct tracked_pieces held[MAX_FOLLOWED_CHIPS];
};

static bool check_count(const struct compiled_collective *item, double messages,
                        struct podsim_error *err)
{
    return messages <= MAX_RECORDED_MESSAGES ||
           podsim_fail(err, PODSIM_INVALID,
                       "%s by %s sends about %s messages here, and the limit for showing them is "
                       "%s; use a smaller slice or another algorithm",
                       podsim_operation_name(item->collective->operation), item->algorithm->name,
                       show_count(messages).text, show_count(MAX_RECORDED_MESSAGES).text);
}

static bool can_follow(const struct compiled_collectives *compiled, const struct podsim_call *call)
{
    bool can = call->count > 0 && call->operation != PODSIM_BARRIER &&
               call->operation != PODSIM_ALL_TO_ALL_V;
    for (int rank = 0; can && rank < podsim_group_ranks(&compiled->layout.group); rank++)
        can = podsim_layout_chip(&compiled->layout, rank) < MAX_FOLLOWED_CHIPS;
    return can;
}

/* A piece is as long as the shortest message, so that each message has one, if they are few. */
static void begin_pieces(struct recorder *recorder, const struct compiled_collectives *compiled,
                         const struct podsim_call *call)
{
    const struct podsim_group *group = &compiled->layout.group;
    uint64_t length = 0;
    for (int rank = 0; rank < podsim_group_ranks(group); rank++)
        length = MAX(length, podsim_call_lengths(call, group, rank).input);
    uint64_t shortest = call->count;
    for (size_t i = 0; i < recorder->program->nodes.count; i++) {
        const struct podsim_step *step = recorder->nodes[i].planned;
        if (step && step->action == PODSIM_SEND && podsim_range_elements(&step->from) > 0)
            shortest = MIN(shortest, podsim_range_elements(&step->from));
    }
    /* Where the input has a block for each rank, a piece lies within one. */
    int blocks = (int)MAX(length / call->count, 1);
    int pieces =
        blocks * MIN((int)fmin(round((double)call->count / (double)shortest), MAX_FOLLOWED_PIECES),
                     MAX_FOLLOWED_PIECES / blocks);
    recorder->recording.pieces = pieces;
    for (int rank = 0; rank < podsim_group_ranks(group); rank++) {
        int chip = podsim_layout_chip(&compiled->layout, rank);
        pieces_begin(&recorder->held[chip], chip, podsim_call_lengths(call, group, rank).input,
                     pieces);
    }
}

/* A program's nodes are the steps of all ranks' plans, in order. */
static bool note_plans(struct recorder *recorder, const struct compiled_collectives *compiled,
                       const struct compiled_collective *item, struct podsim_error *err)
{
    const struct podsim_group *group = &compiled->layout.group;
    struct podsim_plan plan = {0};
    struct node_notes *node = recorder->nodes;
    bool follows = can_follow(compiled, &item->call);
    for (int rank = 0; rank < podsim_group_ranks(group); rank++) {
        if (!podsim_plan_build(item->algorithm, &item->call, group, rank, &plan, err))
            return false;
        for (int i = 0; i < plan.count; i++)
            *node++ = (struct node_notes){
                podsim_layout_chip(&compiled->layout, rank),
                .reduces = plan.steps[i].action == PODSIM_FOLD,
                .planned = follows ? duplicate(&plan.steps[i], 1, sizeof *plan.steps) : NULL};
    }
    podsim_plan_release(&plan);
    if (follows)
        begin_pieces(recorder, compiled, &item->call);
    return true;
}

static void note_moves(struct recording *recording, struct piece_move move,
                       const struct tracked_pieces *pieces)
{
    for (size_t i = 0; i < pieces->count; i++) {
        move.piece = pieces->items[i].piece;
        move.sources = pieces->items[i].sources;
        APPEND(recording->moves, move);
    }
}

static void note_start(void *context, int index)
{
    struct recorder *recorder = context;
    struct recording *recording = &recorder->recording;
    const struct node *node = &recorder->program->nodes.items[index];
    struct node_notes *own = &recorder->nodes[index];
    if (node->receive < 0) {
        if (own->message > 0)
            recording->messages.items[own->message - 1].taken_s = engine_now();
        return;
    }
    struct node_notes *peer = &recorder->nodes[node->receive];
    APPEND(recording->messages,
           (struct message){own->chip, peer->chip, own->step, node->route, node->bytes,
                            engine_now(), .is_reduced = peer->reduces});
    if (own->planned) {
        peer->arrived = pieces_in(&recorder->held[own->chip], &own->planned->from);
        note_moves(recording, (struct piece_move){own->step, own->chip, .to = peer->chip},
                   &peer->arrived);
    }
    own->message = peer->message = (int)recording->messages.count;
    if (++own->step > recording->steps)
        recording->steps = own->step;
}

static void pass_on(const struct node_notes *from, struct node_notes *to)
{
    to->step = MAX(to->step, from->step);
}

static void note_end(void *context, int index)
{
    struct recorder *recorder = context;
    const struct program *program = recorder->program;
    const struct node *node = &program->nodes.items[index];
    const struct node_notes *own = &recorder->nodes[index];
    for (int i = node->first_waiting; i < node[1].first_waiting; i++)
        pass_on(own, &recorder->nodes[program->waiting.items[i]]);
    if (own->planned && own->planned->action != PODSIM_SEND) {
        struct tracked_pieces written =
            pieces_apply(&recorder->held[own->chip], own->planned, &own->arrived);
        note_moves(&recorder->recording,
                   (struct piece_move){MAX(own->step - 1, 0), own->chip, .to = -1}, &written);
        free(written.items);
    }
    if (own->message == 0)
        return;
    struct message *message = &recorder->recording.messages.items[own->message - 1];
    if (node->receive < 0) {
        message->used_s = engine_now();
        return;
    }
    pass_on(own, &recorder->nodes[node->receive]);
    message->sent_s = engine_now();
    message->landed_s = engine_now() + program->routes.items[node->route].latency_s;
}

static bool simulate_recording(struct byte_buffer *request, struct byte_buffer *answer,
                               struct podsim_error *err)
{
    /* This process ends with the subsimulation. */
    static struct link_table network;
    static struct recorder recorder;
    struct compiled_collectives *compiled = single_collective_open(request, false, err);
    if (!compiled)
        return false;

    /* The count from two plans is rough, so it refuses only what is well past the limit. */
    const struct compiled_collective *item = compiled->list.items;
    double messages;
    if (!podsim_count_messages(item->algorithm, &item->call, &compiled->layout.group, &messages,
                               err) ||
        (messages > 2 * MAX_RECORDED_MESSAGES && !check_count(item, messages, err)) ||
        !compiled_build(compiled, FAMILY_CHANNELS, &network, err) ||
        !check_count(item, item->program.messages, err))
        return false;

    recorder.program = &item->program;
    recorder.nodes = allocate(item->program.nodes.count, sizeof *recorder.nodes);
    recorder.recording.algorithm = item->algorithm;
    const struct execution_hooks hooks = {&recorder, .reached = note_start, .done = note_end};
    if (!note_plans(&recorder, compiled, item, err) ||
        !single_collective_play(item, hooks, &recorder.recording.time_s, err))
        return false;
    PUT(answer, recorder.recording);
    PUT_LIST(answer, recorder.recording.messages);
    PUT_LIST(answer, recorder.recording.moves);
    PUT_LIST(answer, item->program.routes);
    PUT_LIST(answer, item->program.route_links);
    PUT_LIST(answer, item->program.links);
    return true;
}

bool record_collective(struct comm_timer *timer, const struct network_view *view,
                       const struct collective *collective, struct recording *out,
                       struct podsim_error *err)
{
    struct byte_buffer request = {0};
    struct byte_buffer answer = {0};
    *out = (struct recording){0};
    single_collective_pack(&request, view, collective);
    bool recorded = subsimulate(timer->fork_server, simulate_recording, &request, &answer, err);
    if (recorded) {
        TAKE(&answer, *out);
        TAKE_LIST(&answer, out->messages);
        TAKE_LIST(&answer, out->moves);
        TAKE_LIST(&answer, out->program.routes);
        TAKE_LIST(&answer, out->program.route_links);
        TAKE_LIST(&answer, out->program.links);
    }
    free(request.bytes);
    free(answer.bytes);
    return recorded;
}

void recording_release(struct recording *recording)
{
    free(recording->messages.items);
    free(recording->moves.items);
    program_release(&recording->program);
    *recording = (struct recording){0};
}
