#include "sim/workload/serving/request.h"

#include <glib.h>

static struct request_tally *minute_tally(const struct player *player)
{
    return minutes_tally(player->minutes, player->now_s + player->skipped_s);
}

struct request *request_arrive(struct player *player)
{
    struct request *request =
        player->spare ? request_of(player->spare) : allocate(1, sizeof *request);
    player->spare = request->sequence.next;
    request->sequence = traffic_take(&player->traffic);
    request->output = request->sequence.output;
    request->arrival_s = player->now_s;
    request->first_token_s = NAN;
    request->deadline_s = player->now_s + player->serving->timeout_s;
    player->in_flight++;
    player->tally.counts.submitted++;
    if (player->minutes)
        minute_tally(player)->counts.submitted++;
    return request;
}

void request_forget(struct player *player, struct request *request)
{
    player->in_flight--;
    traffic_note_end(&player->traffic);
    request->sequence.next = player->spare;
    player->spare = &request->sequence;
}

void request_drop(struct player *player, struct request *request)
{
    player->tally.counts.dropped++;
    if (player->minutes)
        minute_tally(player)->counts.dropped++;
    request_forget(player, request);
}

/* Its wait counts, or the worse the service, the better its times would look. */
void request_time_out(struct player *player, struct request *request)
{
    double waited_until_s =
        isnan(request->first_token_s) ? request->deadline_s : request->first_token_s;
    histogram_add(&player->tally.latencies[TTFT], waited_until_s - request->arrival_s);
    if (player->minutes)
        histogram_add(&minute_tally(player)->latencies[TTFT], waited_until_s - request->arrival_s);
    request_drop(player, request);
}

static bool is_within(double time_s, double target_s)
{
    return time_s <= target_s * (1 + 1e-9);
}

static void tally_completed(const struct player *player, const struct request *request,
                            struct request_tally *tally)
{
    double ttft_s = request->first_token_s - request->arrival_s;
    double tpot_s =
        request->output > 1 ? (player->now_s - request->first_token_s) / (request->output - 1) : 0;
    histogram_add(&tally->latencies[TTFT], ttft_s);
    histogram_add(&tally->latencies[END_TO_END], player->now_s - request->arrival_s);
    if (request->output > 1)
        histogram_add(&tally->latencies[TPOT], tpot_s);
    tally->counts.completed++;
    tally->counts.output_tokens += request->output;
    tally->counts.within_targets += is_within(ttft_s, player->serving->ttft_target_s) &&
                                    is_within(tpot_s, player->serving->tpot_target_s);
}

void request_complete(struct player *player, struct request *request)
{
    tally_completed(player, request, &player->tally);
    if (player->minutes)
        tally_completed(player, request, minute_tally(player));
    request_forget(player, request);
}

bool request_tally_unfinished(struct player *player, const struct request *request,
                              double longest_ttft_s)
{
    const struct serving *serving = player->serving;
    double first_s = isnan(request->first_token_s) ? player->now_s : request->first_token_s;
    player->tally.counts.output_tokens += request->sequence.generated;
    /* A wait that is not over counts only where it cannot make the times look better. */
    if (!isnan(request->first_token_s) ||
        (longest_ttft_s > 0 && first_s - request->arrival_s > longest_ttft_s))
        histogram_add(&player->tally.latencies[TTFT], first_s - request->arrival_s);
    return !is_within(first_s - request->arrival_s, serving->ttft_target_s) ||
           player->now_s - first_s > serving->tpot_target_s * MAX(request->output - 1, 1);
}
