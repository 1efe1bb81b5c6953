/* Carries out what a policy's command says. */
#include "sim/plugin/dialogue.h"

#include <float.h>
#include <limits.h>
#include <stdlib.h>

struct errand {
    struct dialogue *dialogue;
    struct podsim_scheduler *scheduler;
    const struct field *order;
    const struct podsim_job *job; /* if the order takes one */
    FILE *answer;
};

bool read_job(const struct dialogue *dialogue, struct field field, const struct podsim_job **out)
{
    long long number = 0;
    if (!field_require(field) || !field_integer(field, LLONG_MIN, LLONG_MAX, &number))
        return false;
    bool is_known = number >= 0 && (size_t)number < dialogue->jobs.count;
    *out = is_known ? dialogue->jobs.items[number] : NULL;
    if (!*out)
        field_fail(field, is_known ? "job %lld has finished" : "there is no job %lld", number);
    return *out;
}

/* Free `out->items`, even after a failure. */
static bool read_chips(const struct errand *errand, struct int_list *out)
{
    const struct podsim_space *space = podsim_scheduler_space(errand->scheduler);
    int end = podsim_space_first_chip(space, podsim_space_pod_count(space));
    struct field chips = field_key(errand->order, "chips");
    if (!field_require(chips) || !field_array(chips, PODSIM_MAX_CHIPS))
        return false;
    for (size_t i = 0; i < json_array_size(chips.json); i++) {
        struct field item = field_item(&chips, i);
        int chip = 0;
        if (!field_require(item) || !field_int(item, 0, end - 1, &chip))
            return false;
        APPEND(*out, chip);
    }
    return true;
}

static bool try_job(const struct errand *errand)
{
    bool ok = podsim_scheduler_try(errand->scheduler, errand->job, errand->order->err);
    fprintf(errand->answer, ", \"started\": %s", errand->job->allocation.count ? "true" : "false");
    return ok;
}

/* The order of a turned slice's chips is hard to work out, so any order will do. */
bool allocate_chips(const struct podsim_space *space, const struct podsim_request *request,
                    const struct int_list *chips, struct podsim_allocation *out,
                    struct podsim_error *err)
{
    return podsim_allocation_set(out, space, request, chips->items, (int)chips->count, err) &&
           (request->need != PODSIM_NEED_SLICE || podsim_space_check(space, request, out, NULL) ||
            podsim_allocation_arrange(out, space, request, err));
}

static bool start_job(const struct errand *errand)
{
    struct int_list chips = {0};
    struct podsim_allocation allocation = {0};
    struct podsim_error *err = errand->order->err;
    bool started = read_chips(errand, &chips) &&
                   allocate_chips(podsim_scheduler_space(errand->scheduler), errand->job->request,
                                  &chips, &allocation, err) &&
                   podsim_scheduler_start(errand->scheduler, errand->job, &allocation, err);
    podsim_allocation_release(&allocation);
    free(chips.items);
    return started;
}

static bool evict_job(const struct errand *errand)
{
    const struct podsim_job *winner;
    return read_job(errand->dialogue, field_key(errand->order, "for"), &winner) &&
           podsim_scheduler_evict(errand->scheduler, errand->job, winner, errand->order->err);
}

static bool explain_job(const struct errand *errand)
{
    /* In the order of enum podsim_wait. */
    static const char *const reasons[] = {
        "queue", "capacity", "fragmentation", "own_chips", "reservation", "policy", NULL};
    struct field why = field_key(errand->order, "why");
    int wait = 0;
    if (!field_require(why) || !field_choice(why, reasons, "reason", &wait))
        return false;
    podsim_scheduler_explain(errand->scheduler, errand->job, (enum podsim_wait)wait);
    return true;
}

static bool answer_what_if(const struct errand *errand, bool with_chips)
{
    struct podsim_allocation allocation = {0};
    struct int_list chips = {0};
    bool names_chips = field_key(errand->order, "chips").json;
    bool ok = (!names_chips || read_chips(errand, &chips)) &&
              suppose(errand->dialogue, errand->scheduler, errand->order, errand->job,
                      names_chips ? &chips : NULL, &allocation);
    fprintf(errand->answer, ", \"fits\": %s", allocation.count ? "true" : "false");
    if (with_chips)
        write_numbers("chips", allocation.chips, allocation.count, errand->answer);
    podsim_allocation_release(&allocation);
    free(chips.items);
    return ok;
}

static bool tell_whether(const struct errand *errand)
{
    return answer_what_if(errand, false);
}

static bool tell_where(const struct errand *errand)
{
    return answer_what_if(errand, true);
}

static void describe_chip(const struct podsim_space *space, int chip, FILE *stream)
{
    static const char *const statuses[] = {"available", "busy", "maintenance", "error", "offline"};
    int pod = podsim_space_pod_of(space, chip);
    const struct podsim_chip_state *state = podsim_roster_state(
        podsim_space_pod(space, pod)->roster, chip - podsim_space_first_chip(space, pod));
    fprintf(stream,
            "{\"free\": %s, \"status\": \"%s\", \"health\": %s, \"load\": %s, \"power_w\": %s}",
            podsim_space_is_free(space, chip) ? "true" : "false", statuses[state->status],
            show_exact(state->health).text, show_exact(state->load).text,
            show_exact(state->power_w).text);
}

static bool inspect_chips(const struct errand *errand)
{
    struct int_list chips = {0};
    bool read = read_chips(errand, &chips);
    fputs(", \"states\": [", errand->answer);
    for (size_t i = 0; i < chips.count; i++) {
        fputs(i > 0 ? "," : "", errand->answer);
        describe_chip(podsim_scheduler_space(errand->scheduler), chips.items[i], errand->answer);
    }
    fputc(']', errand->answer);
    free(chips.items);
    return read;
}

static bool end_decision(const struct errand *errand)
{
    struct field wake = field_key(errand->order, "wake_s");
    double wake_s = 0;
    if (!field_number(wake, 0, DBL_MAX, &wake_s))
        return false;
    if (wake.json)
        podsim_scheduler_wake_at(errand->scheduler, wake_s);
    return true;
}

#define WHAT_IF_KEYS "do", "job", "at_s", "without", "beside", "pod", "chips"

static const char *const verbs[] = {"done",    "inspect", "try",   "start", "evict",
                                    "explain", "fits",    "place", NULL};

/* In the same order. */
static const struct {
    bool (*carry_out)(const struct errand *errand);
    bool takes_job;
    const char *keys[8];
} orders[] = {
    {end_decision, false, {"do", "wake_s"}}, {inspect_chips, false, {"do", "chips"}},
    {try_job, true, {"do", "job"}},          {start_job, true, {"do", "job", "chips"}},
    {evict_job, true, {"do", "job", "for"}}, {explain_job, true, {"do", "job", "why"}},
    {tell_whether, true, {WHAT_IF_KEYS}},    {tell_where, true, {WHAT_IF_KEYS}},
};

bool obey(struct dialogue *dialogue, struct podsim_scheduler *scheduler, const struct field *order,
          bool *is_done)
{
    struct errand errand = {dialogue, scheduler, order, .answer = dialogue->line.stream};
    struct field verb = field_key(order, "do");
    int index = 0;
    if (!field_require(verb) || !field_choice(verb, verbs, "order", &index) ||
        !field_object(*order, orders[index].keys) ||
        (orders[index].takes_job && !read_job(dialogue, field_key(order, "job"), &errand.job)))
        return false;
    *is_done = orders[index].carry_out == end_decision;
    if (!*is_done)
        fputs("{\"type\": \"answer\"", errand.answer);
    return orders[index].carry_out(&errand);
}
