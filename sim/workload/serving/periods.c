/* While periods are reused, the player stays behind. It moves up without playing when its own
 * backlog is like the present one, or when there is none to speak of and a short warm-up would make
 * it again. Before the next period that must be played, it catches up on the rest, untallied. */
#include "sim/workload/serving/periods.h"

#include <glib.h>
#include <stdlib.h>

enum {
    ALWAYS_PLAYED = 1000000, /* requests: a service with no more is played whole */
    LEAST_REQUESTS = 60,     /* of a period that is reused */
    MAX_BINS = 4000000,
};

#define CALM_WAIT_S 10.0
#define QUEUE_WAIT_S 2.0

struct sample {
    struct packed_tally tally;
    double requests; /* that were expected */
    struct backlog start;
    struct backlog end;
    double mean_latency_s;
    double drain_s;
    double weight;        /* of the periods that it has stood for */
    struct minute minute; /* only if minutes are recorded */
};

struct period_class {
    struct period_key key;
    struct backlog start;
    LIST(struct sample) samples;
    size_t uses;
    double sampled; /* requests */
    double reused;
    struct period_class *next; /* of the same load */
};

/* Periods with a queue are the hardest to match, so those of the first so many requests are all
 * played. A very long run gets fewer, to keep it within seconds. */
static double queued_to_play(double requests)
{
    return fmax(2e6, 6e6 * fmin(1, sqrt(2e8 / fmax(requests, 1))));
}

struct periods periods_open(struct player *player, struct minutes *minutes, bool scales, bool exact)
{
    player_record_in(player, minutes);
    const struct traffic *traffic = player_traffic(player);
    double requests = traffic_has_rate(traffic) ? traffic_expected_in_all(traffic) : 0;
    return (struct periods){player,
                            !exact && requests > ALWAYS_PLAYED,
                            scales,
                            ALWAYS_PLAYED / fmax(requests, 1),
                            queued_to_play(requests),
                            minutes,
                            .start_s = traffic->start_s};
}

static void release_classes(void *first)
{
    for (struct period_class *class = first, *next; class; class = next) {
        next = class->next;
        for (size_t i = 0; i < class->samples.count; i++)
            packed_tally_release(&class->samples.items[i].tally);
        free(class->samples.items);
        free(class);
    }
}

void periods_release(struct periods *periods)
{
    table_release(&periods->classes, release_classes);
    tally_release(&periods->total);
    free(periods->all.items);
}

static bool catch_up(struct periods *periods)
{
    if (!periods->was_reused)
        return true;
    periods->was_reused = false;
    struct traffic *traffic = player_traffic(periods->player);
    traffic->left = INFINITY;
    player_record_in(periods->player, NULL);
    bool played = player_play(periods->player, periods->start_s, false);
    player_record_in(periods->player, periods->minutes);
    traffic->left = traffic->spec->count - round(periods->submitted);
    struct packed_tally untallied = tally_pack(player_tally(periods->player));
    periods->work += untallied.counts.submitted;
    packed_tally_release(&untallied);
    periods->backlog = player_backlog(periods->player);
    return played;
}

bool periods_play(struct periods *periods, double until_s, bool is_last)
{
    return catch_up(periods) && player_play(periods->player, until_s, is_last);
}

static bool has_queue(struct backlog backlog)
{
    return backlog.longest_wait_s > QUEUE_WAIT_S;
}

static double distance_to(const struct periods *periods, const struct period_key *key,
                          const struct period_class *class, double most)
{
    double distance = period_distance(&class->key, key, most);
    struct backlog start = class->start;
    start.in_flight *= key->requests / class->key.requests;
    return distance > most ? distance : fmax(distance, backlog_distance(start, periods->backlog));
}

/* Where the class of such a period is linked, or would be. */
static struct period_class **link_for(struct periods *periods, const struct period_key *key)
{
    struct period_class **link =
        (struct period_class **)table_place(&periods->classes, &key->load, sizeof key->load);
    while (*link && distance_to(periods, key, *link, 1) > 1)
        link = &(*link)->next;
    return link;
}

/* The more that a class stands for, the more is played of it. */
static bool has_enough(const struct periods *periods, const struct period_class *class)
{
    return class && class->sampled >=
                        10000 + fmax(8 * sqrt(class->reused), periods->least_share * class->reused);
}

/* Queues and autoscalers make periods of endless variety. Once many have been played, the nearest
 * stands for a new one, from ever further off. */
static struct period_class *class_for(struct periods *periods, const struct period_key *key)
{
    bool is_queued = has_queue(periods->backlog);
    if (is_queued && periods->queued_played < periods->queued_to_play)
        return NULL;
    struct period_class *nearest = *link_for(periods, key);
    if (has_enough(periods, nearest))
        return nearest;
    double most = pow(periods->work / (2 * periods->queued_to_play), 3);
    if (most < 1 || !(is_queued || periods->scales))
        return NULL;
    nearest = NULL;
    for (size_t i = 0; i < periods->all.count; i++) {
        double distance = distance_to(periods, key, periods->all.items[i], most);
        nearest = distance < most ? periods->all.items[i] : nearest;
        most = MIN(most, distance);
    }
    return nearest;
}

static void move_player(struct periods *periods, double now_s, const struct sample *sample)
{
    struct player *player = periods->player;
    bool is_calm = periods->backlog.longest_wait_s <= CALM_WAIT_S;

    double warm_up_from_s =
        now_s - fmax(CLAMP(20 * sample->mean_latency_s, 15, 60), 5 * sample->mean_latency_s);
    if (!(is_calm && player_has_changes(player)) &&
        backlog_distance(player_backlog(player), periods->backlog) <= 1)
        player_skip(player, now_s, true);
    else if (is_calm && warm_up_from_s > player_now_s(player))
        player_skip(player, warm_up_from_s, false);
}

/* Returns the mean of the requests in flight. */
static double reuse(struct periods *periods, struct period_class *class, double requests,
                    double now_s)
{
    struct sample *sample = &class->samples.items[class->uses++ % class->samples.count];
    sample->weight += requests / sample->tally.counts.submitted;
    class->reused += requests;
    periods->submitted += requests;
    if (periods->minutes)
        minutes_reuse(periods->minutes, periods->start_s, sample->minute,
                      requests / sample->tally.counts.submitted);

    /* A queue that lasts through a period carries over what it had more, unless timeouts cut it. */
    double scale = requests / sample->requests;
    bool lasts =
        has_queue(sample->start) && has_queue(sample->end) && sample->tally.counts.dropped == 0;
    const struct backlog more = {
        lasts * (periods->backlog.in_flight - scale * sample->start.in_flight),
        .longest_wait_s = lasts * (periods->backlog.longest_wait_s - sample->start.longest_wait_s)};
    double wait_s = fmax(0, sample->end.longest_wait_s + more.longest_wait_s);
    periods->backlog = (struct backlog){fmax(0, scale * sample->end.in_flight + more.in_flight),
                                        wait_s, player_times_out(periods->player, wait_s)};
    periods->was_reused = true;
    periods->drain_s = sample->drain_s;
    move_player(periods, now_s, sample);
    return scale * sample->tally.counts.in_flight_s / (now_s - periods->start_s) + more.in_flight;
}

/* Takes over the tally. */
static void keep_sample(struct periods *periods, const struct period_key *key,
                        struct packed_tally tally, struct backlog end)
{
    struct period_class **link = link_for(periods, key);
    if (!*link) {
        *link =
            duplicate(&(struct period_class){*key, .start = periods->backlog}, 1, sizeof **link);
        APPEND(periods->all, *link);
    }
    const struct statistic latency = histogram_statistic(&tally.latencies[END_TO_END]);
    double decoding_s = latency.p95 - histogram_statistic(&tally.latencies[TTFT]).p95;
    APPEND((*link)->samples,
           (struct sample){tally, key->requests, periods->backlog, end, fmax(latency.mean, 0),
                           .drain_s = end.longest_wait_s + fmax(decoding_s, 0),
                           .minute = periods->minutes ? minute_of(&tally) : (struct minute){{0}}});
    (*link)->sampled += tally.counts.submitted;
    for (int i = 0; i < LATENCIES; i++)
        periods->bins += tally.latencies[i].count;
}

static struct packed_tally tally_played(struct periods *periods)
{
    struct packed_tally tally = tally_pack(player_tally(periods->player));
    tally_add(&periods->total, &tally, 1);
    periods->played += tally.counts.submitted;
    periods->work += tally.counts.submitted;
    periods->submitted += tally.counts.submitted;
    return tally;
}

static bool play_period(struct periods *periods, const struct period_key *key, double now_s,
                        double *in_flight)
{
    if (!periods_play(periods, now_s, false))
        return false;
    struct packed_tally tally = tally_played(periods);
    struct backlog end = player_backlog(periods->player);
    *in_flight = tally.counts.in_flight_s / (now_s - periods->start_s);
    periods->queued_played += has_queue(periods->backlog) ? tally.counts.submitted : 0;
    if (key && tally.counts.submitted > 0 && periods->bins < MAX_BINS)
        keep_sample(periods, key, tally, end);
    else
        packed_tally_release(&tally);
    periods->backlog = end;

    return true;
}

bool periods_end(struct periods *periods, double now_s, const struct supply *supply,
                 double *in_flight)
{
    const struct traffic *traffic = player_traffic(periods->player);
    struct period_key key = {0};
    if (periods->may_reuse)
        key = period_key_of(traffic, supply, periods->start_s, now_s);
    bool is_reusable = key.requests >= LEAST_REQUESTS &&
                       traffic->spec->count - periods->submitted > 8 * key.requests;
    bool is_begun = !periods->was_reused &&
                    player_now_s(periods->player) > periods->start_s * (1 + 1e-12) + 1e-9;
    struct period_class *class = is_reusable && !is_begun ? class_for(periods, &key) : NULL;
    bool ok = true;
    if (class)
        *in_flight = reuse(periods, class, key.requests, now_s);
    else
        ok = play_period(periods, is_reusable ? &key : NULL, now_s, in_flight);
    periods->start_s = now_s;
    return ok;
}

struct packed_tally periods_total(struct periods *periods)
{
    struct packed_tally last = tally_played(periods);
    packed_tally_release(&last);
    for (size_t i = 0; i < periods->all.count; i++)
        for (size_t j = 0; j < periods->all.items[i]->samples.count; j++) {
            const struct sample *sample = &periods->all.items[i]->samples.items[j];
            tally_add(&periods->total, &sample->tally, sample->weight);
        }
    return tally_pack(&periods->total);
}
