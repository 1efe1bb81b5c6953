/* Where each job would lie if it had the fleet to itself, and how its chips and links are then. A
 * process can open one outlook, since it has one engine. */
#ifndef SIM_FLEET_OUTLOOK_H
#define SIM_FLEET_OUTLOOK_H

#include "sim/cost/quote.h"
#include "sim/scenario/scenario.h"

struct outlook {
    const struct scenario *scenario;
    struct quotes quotes;
    struct hardware *pristine;
    struct hardware *struck; /* by the events so far; NULL if none were asked for */
};

/* `time_s` is NaN to play no events. Close `out` even after a failure. */
bool outlook_open(const struct scenario *scenario, double time_s, struct outlook *out,
                  struct podsim_error *err);
void outlook_close(struct outlook *outlook);

struct seat {
    struct podsim_error rejection; /* PODSIM_OK unless a run would reject the job */
    const struct pod_kind *kind;   /* NULL if it has no place; lack of memory alone leaves it one */
    int chips;
    double save_every_s;
    struct site healthy;

    /* After the events. */
    struct site current;
    double speed; /* of its slowest chip */
    int slowest_chip;
    bool is_broken; /* a chip has failed, or links have cut it in two */
};

/* Release `out` even after a failure. */
bool outlook_seat(const struct outlook *outlook, const struct variant *variant, struct seat *out,
                  struct podsim_error *err);
void seat_release(struct seat *seat);

#endif
