/* The keys of one entry of `expect`, which analysis/study reads. */
#ifndef SIM_SCENARIO_EXPECT_KEYS_H
#define SIM_SCENARIO_EXPECT_KEYS_H

#include "support/keys.h"

extern const struct key_table limit_keys;

#endif
