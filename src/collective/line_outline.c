/* Chunks go down a line one behind another, so a few of them show how the rest are held up. Those
 * few are relayed as ever. The ones between cross each link as one message, which waits only for
 * the link. */
#include "collective/line_outline.h"

/* Chunks are numbered in the order in which they pass. */
struct chunk_run {
    int first;
    int end;
};

struct outline {
    const struct podsim_pass *pass;
    const struct podsim_lane *lane;
    bool reduces;
    int way;      /* 1 or -1 */
    int position; /* from the end where data start */
};

static struct chunk_run overlap(struct chunk_run a, struct chunk_run b)
{
    return (struct chunk_run){a.first > b.first ? a.first : b.first, a.end < b.end ? a.end : b.end};
}

/* The chunks that the rank at a position passes on. */
static struct chunk_run sent_from(const struct outline *line, int position)
{
    int members = line->pass->members;
    int ahead = members - 1 - position;
    if (position < 0 || ahead == 0)
        return (struct chunk_run){0};
    return line->reduces ? (struct chunk_run){0, ahead} : (struct chunk_run){ahead, members};
}

/* Plans the message that carries these chunks from this rank or, if `from` is -1, from the one
 * behind it. Returns `after` if none of them passes there. */
static int plan_message(const struct outline *line, int after, struct chunk_run run, int from)
{
    const struct podsim_pass *pass = line->pass;
    run = overlap(run, sent_from(line, line->position + from));
    if (run.first >= run.end)
        return after;
    struct podsim_range one = pass->chunk(pass->context, 0);
    struct podsim_range range =
        span(line->lane->work, 0, (uint64_t)(run.end - run.first) * podsim_range_elements(&one));
    struct podsim_tag tag = line->lane->tag;
    tag.round += line->position + from + run.first - (line->reduces ? 0 : pass->members - 1);
    int peer = pass->member(pass->context, pass->position + (from < 0 ? -line->way : line->way));
    struct podsim_plan *plan = line->lane->plan;
    if (from == 0)
        return podsim_plan_send(plan, after, peer, tag, range);
    return line->reduces ? podsim_plan_fold(plan, after, peer, tag, range, range)
                         : podsim_plan_receive(plan, after, peer, tag, range);
}

static int plan_one_way(const struct outline *line)
{
    struct podsim_plan *plan = line->lane->plan;
    int last = line->pass->members - 1;
    int stride = (last + line->pass->outlined - 1) / line->pass->outlined;
    int relayed = line->lane->after;
    int sent = PODSIM_AT_ONCE;
    int done = PODSIM_AT_ONCE;
    for (struct chunk_run run = {0}; run.first <= last; run.first = run.end) {
        bool is_relayed = run.first % stride == 0 || run.first == last;
        int next_relayed = run.first - run.first % stride + stride;
        run.end = is_relayed ? run.first + 1 : next_relayed < last ? next_relayed : last;
        int received = plan_message(line, relayed, run, -1);
        if (is_relayed)
            relayed = received;
        else if (received != relayed)
            done = podsim_plan_join(plan, done, received);
        struct chunk_run own = overlap(run, sent_from(line, line->position));
        if (own.first < own.end)
            sent = plan_message(line, podsim_plan_join(plan, sent, relayed), run, 0);
    }
    return podsim_plan_join(plan, podsim_plan_join(plan, done, relayed), sent);
}

int podsim_line_outline(const struct podsim_pass *pass, const struct podsim_lane *lane,
                        bool reduces)
{
    int mirrored = pass->members - 1 - pass->position;
    int up = plan_one_way(&(struct outline){pass, lane, reduces, 1, pass->position});
    int down = plan_one_way(&(struct outline){pass, lane, reduces, -1, mirrored});
    return podsim_plan_join(lane->plan, up, down);
}
