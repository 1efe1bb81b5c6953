/* An availability profile: what is free, period by period, after the running jobs, the expected
 * repairs and some reservations. */
#ifndef PODSIM_QUEUE_PROFILE_H
#define PODSIM_QUEUE_PROFILE_H

#include "queue/policies.h"

/* What is free from this time until the next period's. A reservation may last for hundreds of
 * periods, so unless chips are shared, it lowers only their counts, and its chips are listed. */
struct podsim_period {
    double start_s;
    struct podsim_space *space;
    int free_chips;       /* in place of the space's own count */
    bool has_reservation; /* that starts with it; nothing else leaves less free than before */
};

struct podsim_reserved_word {
    int word;        /* of a space's bit sets */
    uint64_t others; /* the chips there that it leaves */
};

struct podsim_reservation {
    double start_s;
    double end_s;
    int first_word; /* among the profile's */
    int end_word;
};

/* Start from all zeroes. It keeps its memory from one pass to the next. */
struct podsim_profile {
    struct podsim_space *window;   /* what stays free through the periods last looked at */
    struct podsim_period *periods; /* the first starts now */
    int count;
    int spares; /* periods after those, whose spaces can be used again */
    int capacity;
    struct podsim_reservation *reservations; /* those that list their chips */
    int reservation_count;
    int reservation_capacity;
    struct podsim_reserved_word *words;
    int word_capacity;
    /* The job whose slot the window holds, or NULL. Most slots are asked for twice running. */
    const struct podsim_job *found_for;
    int found_slot;
    bool is_counted; /* counts may leave less room than the listed chips show */
    struct podsim_error *err;
    const struct podsim_scheduler *scheduler;
};

/* Empties it, and sets the window to what is free now in these pools. False without memory. */
bool podsim_profile_begin(struct podsim_profile *profile, const struct podsim_scheduler *scheduler,
                          uint64_t pools, struct podsim_error *err);
bool podsim_profile_fill(struct podsim_profile *profile);
void podsim_profile_release(struct podsim_profile *profile);

/* The first period that starts at this time or later, or the count of periods. */
int podsim_profile_period_from(const struct podsim_profile *profile, double time_s);

/* When a reservation from this time would end. It lasts a moment at least. */
double podsim_reservation_end(double start_s, const struct podsim_job *job);

/* The first period from `first` on, and starting by `until_s`, in which the job might start; or -1.
 * More reservations never make an earlier one possible. */
int podsim_profile_find_slot(struct podsim_profile *profile, const struct podsim_job *job,
                             int first, double until_s);

/* Reserves the slot that has just been found, if the job can be placed there after all, and says
 * whether it did. For the first period, it fills `now`. False on failure. */
bool podsim_profile_reserve(struct podsim_profile *profile, const struct podsim_job *job, int slot,
                            struct podsim_allocation *now, bool *is_reserved);

#endif
