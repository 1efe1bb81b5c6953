#include "collective/pass.h"

#include "collective/line_outline.h"

/* A pass seen in one direction: positions count from the end where data start. */
struct directed_pass {
    const struct podsim_pass *pass;
    const struct podsim_lane *lane;
    bool mirrored;
    int position;
    int sent; /* the last send: they leave one at a time, in order */
};

static struct directed_pass directed(const struct podsim_pass *pass, const struct podsim_lane *lane,
                                     bool mirrored)
{
    int position = mirrored ? pass->members - 1 - pass->position : pass->position;
    return (struct directed_pass){pass, lane, mirrored, position, PODSIM_AT_ONCE};
}

static int true_position(const struct directed_pass *view, int position)
{
    int members = view->pass->members;
    position = (position + members) % members;
    return view->mirrored ? members - 1 - position : position;
}

static int neighbour(const struct directed_pass *view, int offset)
{
    const struct podsim_pass *pass = view->pass;
    return pass->member(pass->context, true_position(view, view->position + offset));
}

static struct podsim_range chunk(const struct directed_pass *view, enum podsim_buffer buffer,
                                 int position)
{
    const struct podsim_pass *pass = view->pass;
    return in_buffer(buffer, pass->chunk(pass->context, true_position(view, position)));
}

static struct podsim_range own_chunk(const struct directed_pass *view)
{
    return view->pass->own ? *view->pass->own : chunk(view, view->lane->work, view->position);
}

static struct podsim_tag tag_of(const struct directed_pass *view, int round)
{
    return (struct podsim_tag){view->lane->tag.lane, view->lane->tag.round + round};
}

static bool is_needed(const struct directed_pass *view, int round)
{
    return podsim_plan_needs_round(view->lane->plan, tag_of(view, round).round);
}

static int next_needed(const struct directed_pass *view, int round)
{
    return podsim_plan_next_round(view->lane->plan, tag_of(view, round).round) -
           view->lane->tag.round;
}

static void send_next(struct directed_pass *view, int after, int round, struct podsim_range range)
{
    struct podsim_plan *plan = view->lane->plan;
    view->sent = podsim_plan_send(plan, podsim_plan_join(plan, view->sent, after),
                                  neighbour(view, 1), tag_of(view, round), range);
}

static int fold_in(const struct directed_pass *view, int after, int round, struct podsim_range from,
                   struct podsim_range to)
{
    return podsim_plan_fold(view->lane->plan, after, neighbour(view, -1), tag_of(view, round), from,
                            to);
}

static int reduce_on_ring(const struct podsim_pass *pass, const struct podsim_lane *lane)
{
    struct directed_pass ring = directed(pass, lane, false);
    int last = lane->after;
    struct podsim_range outgoing = chunk(&ring, lane->holder, ring.position - 1);
    for (int round = next_needed(&ring, 0); round < pass->members - 1;
         round = next_needed(&ring, round + 1)) {
        int incoming = ring.position - 2 - round;
        if (round > 0 && !is_needed(&ring, round - 1))
            outgoing = chunk(&ring, lane->work, incoming + 1);
        send_next(&ring, last, round, outgoing);
        outgoing =
            round == pass->members - 2 ? own_chunk(&ring) : chunk(&ring, lane->work, incoming);
        last = fold_in(&ring, last, round, chunk(&ring, lane->holder, incoming), outgoing);
    }
    return podsim_plan_join(lane->plan, last, ring.sent);
}

/* Adds to the chunks of the ranks ahead and forwards them, the farthest first. Returns the last
 * step. */
static int relay_sums(struct directed_pass *line)
{
    const struct podsim_lane *lane = line->lane;
    int last = lane->after;
    int round = line->position;
    for (int ahead = line->pass->members - 1; ahead > line->position; ahead--, round++) {
        if (!is_needed(line, round) && (line->position == 0 || !is_needed(line, round - 1)))
            continue;
        struct podsim_range range = chunk(line, lane->holder, ahead);
        if (line->position > 0) {
            last = fold_in(line, last, round - 1, range, in_buffer(lane->work, range));
            range.buffer = lane->work;
        }
        send_next(line, last, round, range);
    }
    return line->sent;
}

static int reduce_on_line(const struct podsim_pass *pass, const struct podsim_lane *lane)
{
    int relayed = PODSIM_AT_ONCE;
    int summed = lane->after;
    struct podsim_range so_far =
        in_buffer(lane->holder, pass->chunk(pass->context, pass->position));
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        struct directed_pass line = directed(pass, lane, mirrored);
        relayed = podsim_plan_join(lane->plan, relayed, relay_sums(&line));
        if (line.position > 0) {
            summed = fold_in(&line, summed, pass->members - 2, so_far, own_chunk(&line));
            so_far = own_chunk(&line);
        }
    }
    return podsim_plan_join(lane->plan, relayed, summed);
}

void podsim_pass_reduce_scatter(const struct podsim_pass *pass, struct podsim_lane *lane)
{
    if (pass->closed)
        lane->after = reduce_on_ring(pass, lane);
    else
        lane->after =
            pass->outlined ? podsim_line_outline(pass, lane, true) : reduce_on_line(pass, lane);
    lane->tag.round += pass->members - 1;
    lane->holder = lane->work;
}

/* Forwards this rank's own chunk, and then each that arrives from behind. */
static int relay_chunks(struct directed_pass *view)
{
    const struct podsim_lane *lane = view->lane;
    int rounds = view->pass->members - 1;
    int receives = view->pass->closed ? rounds : view->position;
    bool sends = view->pass->closed || view->position < rounds;

    int last = lane->after;
    struct podsim_range range = own_chunk(view);
    for (int round = next_needed(view, 0); round < rounds && round <= receives;
         round = next_needed(view, round + 1)) {
        if (round > 0 && !is_needed(view, round - 1))
            range = chunk(view, lane->work, view->position - round);
        if (sends)
            send_next(view, last, round, range);
        if (round < receives) {
            range = chunk(view, lane->work, view->position - 1 - round);
            last = podsim_plan_receive(lane->plan, last, neighbour(view, -1), tag_of(view, round),
                                       range);
        }
    }
    return podsim_plan_join(lane->plan, last, view->sent);
}

static int gather_all(const struct podsim_pass *pass, const struct podsim_lane *lane)
{
    if (pass->outlined && !pass->closed)
        return podsim_line_outline(pass, lane, false);
    int done = PODSIM_AT_ONCE;
    for (int mirrored = 0; mirrored < (pass->closed ? 1 : 2); mirrored++) {
        struct directed_pass view = directed(pass, lane, mirrored);
        done = podsim_plan_join(lane->plan, done, relay_chunks(&view));
    }
    return done;
}

void podsim_pass_all_gather(const struct podsim_pass *pass, struct podsim_lane *lane)
{
    int done = PODSIM_AT_ONCE;
    if (pass->own)
        done = podsim_plan_copy(lane->plan, lane->after, *pass->own,
                                in_buffer(lane->work, pass->chunk(pass->context, pass->position)));
    lane->after = podsim_plan_join(lane->plan, done, gather_all(pass, lane));
    lane->tag.round += pass->members - 1;
    lane->holder = lane->work;
}
