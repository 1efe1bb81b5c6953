/* The algorithms that can be chosen by name: those built in, and then those that the command line
 * has added. The user's last as long as the process, and its children have them too. */
#ifndef SIM_PLUGIN_CATALOG_H
#define SIM_PLUGIN_CATALOG_H

#include "podsim/plugin.h"
#include "support/keys.h"

enum algorithm_kind { KIND_STRATEGY, KIND_PLACEMENT, KIND_POLICY, KIND_COLLECTIVE };

/* The queue policy that --policy-command adds. */
#define COMMAND_POLICY "command"

union any_algorithm {
    struct podsim_strategy strategy;
    struct podsim_placement placement;
    struct podsim_policy policy;
    struct podsim_algorithm collective;
};

struct user_algorithm {
    union any_algorithm registered; /* what the simulator calls */
    union any_algorithm original;   /* a plug-in's, which that calls under the watchdog */
    enum algorithm_kind kind;
    bool is_hidden;    /* it still serves the scenarios that chose it, but is not listed */
    const char *title; /* as in "queue policy mine of mine.so" */
};

const char *algorithm_kind_name(enum algorithm_kind kind);

/* Each kind's struct begins with its name and its summary. */
static inline const char *algorithm_name(const void *algorithm)
{
    return *(const char *const *)algorithm;
}

/* The struct of that kind; NULL past the last. */
const void *catalog_at(enum algorithm_kind kind, size_t index);

/* Keeps `entry`, unless its name is taken. */
bool catalog_add(const struct user_algorithm *entry, struct podsim_error *err);

/* NULL past the last. */
const struct user_algorithm *catalog_user_algorithm_at(size_t index);

/* NULL for an algorithm that is built in. */
const struct user_algorithm *catalog_user_algorithm(const void *algorithm);

/* What a scenario may name, as a key's `choice_at` gives it. */
struct key_choice catalog_choice_at(enum algorithm_kind kind, size_t index);

/* The algorithm that the field names, or the default if it is absent. A collective's is "auto", for
 * which this stores NULL. */
bool catalog_choose(struct field field, enum algorithm_kind kind, const void **out);

#endif
