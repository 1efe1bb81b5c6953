/* Plays only a scenario's events, to show what selection or a job would see. */
#include "sim/cluster/run.h"

#include "sim/hardware/injector.h"
#include "support/limits.h"

struct preview {
    struct event_queue queue;
    double events_handled;
};

static void hold_instant(void *context)
{
    struct preview *preview = context;
    for (struct event *next; (next = event_queue_pop(&preview->queue));) {
        next->keep(next->context);
        if (++preview->events_handled > MAX_RUN_EVENTS) {
            engine_stop();
            return;
        }
    }
}

static struct chip_view view_of(const struct hardware *hardware, int chip)
{
    const struct pod *pod = hardware_pod_of(hardware, chip);
    struct chip_view view = {*podsim_roster_state(pod->roster, chip - pod->first_chip),
                             hardware->chips[chip].availability == CHIP_USABLE};
    if (hardware->chips[chip].availability == CHIP_DRAINED)
        view.state.status = PODSIM_CHIP_OFFLINE;
    return view;
}

bool play_events(struct hardware *hardware, double time_s, struct podsim_error *err)
{
    engine_start();
    struct preview preview = {.queue = {hold_instant, &preview, .end_s = time_s}};
    struct injector *injector =
        injector_start(hardware, &preview.queue, (struct injector_hooks){0});
    engine_run();
    injector_destroy(injector);
    event_queue_release(&preview.queue);
    return preview.events_handled <= MAX_RUN_EVENTS ||
           podsim_fail(err, PODSIM_INVALID, "more than %s events happen by then",
                       show_count(MAX_RUN_EVENTS).text);
}

bool run_events(const struct scenario *scenario, double time_s, struct chip_view *chips,
                struct podsim_error *err)
{
    struct hardware *hardware = hardware_create(scenario);
    bool played = play_events(hardware, time_s, err);
    for (int chip = 0; chip < scenario->pods.total[UNIT_CHIP]; chip++)
        chips[chip] = view_of(hardware, chip);
    hardware_destroy(hardware);
    return played;
}
