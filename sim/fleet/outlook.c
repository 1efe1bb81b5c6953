#include "sim/fleet/outlook.h"

#include "sim/fleet/fleet.h"
#include "sim/fleet/rejection.h"

#include <math.h>

bool outlook_open(const struct scenario *scenario, double time_s, struct outlook *out,
                  struct podsim_error *err)
{
    *out = (struct outlook){scenario, .quotes.prober = prober_create(err)};
    if (!out->quotes.prober)
        return false;
    out->pristine = hardware_create(scenario);
    if (isnan(time_s))
        return true;
    out->struck = hardware_create(scenario);
    return play_events(out->struck, time_s, err);
}

void outlook_close(struct outlook *outlook)
{
    hardware_destroy(outlook->struck);
    hardware_destroy(outlook->pristine);
    prober_destroy(outlook->quotes.prober);
    quotes_release(&outlook->quotes);
    *outlook = (struct outlook){0};
}

static void survey(const struct hardware *hardware, const struct podsim_request *request,
                   const struct podsim_allocation *allocation, struct seat *seat)
{
    struct berth berth = berth_open(hardware, request, allocation);
    seat->kind = berth.pod->kind;
    seat->chips = allocation->count;
    seat->healthy = berth_healthy_site(&berth);
    seat->current = berth_site(&berth);
    seat->is_broken = berth_is_cut(&berth);
    seat->speed = INFINITY;
    for (int rank = 0; rank < allocation->count; rank++) {
        const struct chip *chip = &hardware->chips[allocation->chips[rank]];
        seat->is_broken = seat->is_broken || chip->failed;
        if (chip->speed < seat->speed) {
            seat->speed = chip->speed;
            seat->slowest_chip = allocation->chips[rank];
        }
    }
    berth_release(&berth);
}

bool outlook_seat(const struct outlook *outlook, const struct variant *variant, struct seat *out,
                  struct podsim_error *err)
{
    *out = (struct seat){0};
    const struct podsim_request *request = variant->request;
    if (!is_admitted(outlook->pristine, variant, &out->rejection) && variant->train)
        request = variant->train->request;
    struct podsim_allocation allocation = {0};
    bool sound = podsim_space_place(outlook->pristine->space, request, &allocation, err);
    if (sound && allocation.count > 0) {
        survey(outlook->struck ? outlook->struck : outlook->pristine, request, &allocation, out);
        out->save_every_s =
            checkpoint_interval(outlook->scenario, &variant->checkpoint, out->kind, out->chips);
    }
    podsim_allocation_release(&allocation);
    return sound;
}

void seat_release(struct seat *seat)
{
    site_release(&seat->healthy);
    site_release(&seat->current);
}
