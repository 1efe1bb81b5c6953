/* Plays only a scenario's events, to show what selection or a job would see. */
#include "sim/fleet/run.h"

#include "sim/fleet/strikes.h"
#include "sim/scenario/limits.h"

struct preview {
    struct agenda agenda;
    double happenings;
};

static void hold_instant(void *context)
{
    struct preview *preview = context;
    for (struct appointment *next; (next = agenda_next(&preview->agenda));) {
        next->keep(next->context);
        if (++preview->happenings > MAX_HAPPENINGS) {
            engine_stop();
            return;
        }
    }
}

static struct chip_view view_of(const struct hardware *hardware, int chip)
{
    const struct pod *pod = hardware_pod_of(hardware, chip);
    struct chip_view view = {*podsim_roster_state(pod->roster, chip - pod->first_chip),
                             hardware->chips[chip].standing == CHIP_USABLE};
    if (hardware->chips[chip].standing == CHIP_DRAINED)
        view.state.status = PODSIM_CHIP_OFFLINE;
    return view;
}

bool play_events(struct hardware *hardware, double time_s, struct podsim_error *err)
{
    engine_start();
    struct preview preview = {.agenda = {hold_instant, &preview, .end_s = time_s}};
    struct strikes *strikes = strikes_start(hardware, &preview.agenda, (struct strike_hooks){0});
    engine_run();
    strikes_destroy(strikes);
    agenda_release(&preview.agenda);
    return preview.happenings <= MAX_HAPPENINGS ||
           podsim_fail(err, PODSIM_INVALID, "more than %s events happen by then",
                       show_count(MAX_HAPPENINGS).text);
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
