/* Only the links that may end last are followed: the busiest, and those of the latest ranks. Each
 * shares its time equally among the messages that have begun. */
#include "sim/network/internal/line_queue.h"

#include "support/memory.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Half of a message to the far side of a ring goes each way, so a lane has two sizes. */
enum { SIZES = 2, QUEUES = SIZES * MAX_LINE_LANES };

/* What one rank of one lane sends over a link. */
struct sender {
    double begins_s;
    double messages;
    double ends_at; /* in the time that the link has given to each message */
};

/* Messages of one lane and size, which end in the order in which they begin. */
struct lane_queue {
    struct sender *senders;
    int count;
    int begun;
    int ended;
    double message_s;
};

/* Of those from `sender`, how many take the link that leaves `position` in that direction. */
static double messages_over(const struct rank_line *line, int position, int direction, int sender)
{
    int behind = direction == 0 ? position - sender : sender - position;
    if (line->is_ring)
        return fmax(0, (line->count - 1) / 2.0 - (behind + line->count) % line->count);
    return behind < 0 ? 0 : direction == 0 ? line->count - 1 - position : position;
}

static int by_beginning(const void *a, const void *b)
{
    const struct sender *first = a;
    const struct sender *second = b;
    return (first->begins_s > second->begins_s) - (first->begins_s < second->begins_s);
}

static void fill_queue(const struct rank_line *line, int position, int direction, int index,
                       struct lane_queue *queue)
{
    int lane = index / SIZES;
    bool has_halves = index % SIZES == 1;
    double all = 0;
    for (int i = 0; line->shares[lane] > 0 && i < line->count; i++) {
        double messages = messages_over(line, position, direction, i);
        struct sender sender = {line->ranks[i].begins_s[lane],
                                .messages = has_halves ? ceil(messages) - floor(messages)
                                                       : floor(messages)};
        all += messages;
        if (sender.messages > 0 && isfinite(sender.begins_s))
            queue->senders[queue->count++] = sender;
    }
    qsort(queue->senders, queue->count, sizeof *queue->senders, by_beginning);
    double size = line->shares[lane] * (has_halves ? 0.5 : 1);
    queue->message_s = all > 0 ? size * line->ranks[position].busy_s[direction] / all : 0;
}

static void follow_queues(struct lane_queue queues[QUEUES], double ends_s[MAX_LINE_LANES])
{
    for (double now_s = 0, given_s = 0, moving = 0;;) {
        double next_s = INFINITY;
        int next = -1;
        bool begins = false;
        for (int i = 0; i < QUEUES; i++) {
            const struct lane_queue *it = &queues[i];
            double begin_s = it->begun < it->count ? it->senders[it->begun].begins_s : INFINITY;
            double end_s = it->ended < it->begun
                               ? now_s + (it->senders[it->ended].ends_at - given_s) * moving
                               : INFINITY;
            if (MIN(begin_s, end_s) < next_s) {
                next_s = MIN(begin_s, end_s);
                next = i;
                begins = begin_s < end_s;
            }
        }
        if (next < 0)
            return;
        given_s += moving > 0 ? (next_s - now_s) / moving : 0;
        now_s = next_s;
        struct lane_queue *queue = &queues[next];
        if (begins) {
            queue->senders[queue->begun].ends_at = given_s + queue->message_s;
            moving += queue->senders[queue->begun++].messages;
        } else {
            moving -= queue->senders[queue->ended++].messages;
            ends_s[next / SIZES] = MAX(ends_s[next / SIZES], now_s);
        }
    }
}

static void follow_link(const struct rank_line *line, int position, int direction,
                        double ends_s[MAX_LINE_LANES])
{
    g_autofree struct sender *senders = allocate((size_t)QUEUES * line->count, sizeof *senders);
    struct lane_queue queues[QUEUES] = {0};
    for (int i = 0; i < QUEUES; i++) {
        queues[i].senders = senders + (size_t)i * line->count;
        fill_queue(line, position, direction, i, &queues[i]);
    }
    follow_queues(queues, ends_s);
}

void line_queue_ends(const struct rank_line *line, double ends_s[MAX_LINE_LANES])
{
    const struct line_rank *ranks = line->ranks;
    int latest[MAX_LINE_LANES] = {0};
    for (int lane = 0; lane < MAX_LINE_LANES; lane++) {
        for (int i = 0; i < line->count; i++)
            if (ranks[i].begins_s[lane] > ranks[latest[lane]].begins_s[lane])
                latest[lane] = i;
        ends_s[lane] = ranks[latest[lane]].begins_s[lane];
    }
    for (int direction = 0; direction < LINE_DIRECTIONS; direction++) {
        int busiest = 0;
        for (int i = 0; i < line->count; i++)
            if (ranks[i].busy_s[direction] > ranks[busiest].busy_s[direction])
                busiest = i;
        follow_link(line, busiest, direction, ends_s);
        for (int lane = 0; lane < MAX_LINE_LANES; lane++)
            if (ranks[latest[lane]].begins_s[lane] > 0 && isfinite(ends_s[lane]))
                follow_link(line, latest[lane], direction, ends_s);
    }
}
