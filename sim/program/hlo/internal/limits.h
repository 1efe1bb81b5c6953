/* The limits that docs/programs-jax.md states, and some that no real module comes near. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_LIMITS_H
#define SIM_PROGRAM_HLO_INTERNAL_LIMITS_H

enum {
    HLO_MAX_INSTRUCTIONS = 2000000, /* as written, and again with calls and fusions expanded */
    HLO_MAX_OPERANDS = 20000000,    /* of all instructions together, likewise */
    HLO_MAX_NESTING = 100,          /* of computations, and of tuples */
    HLO_MAX_RANK = 32,
    HLO_MAX_NAME = 1000,
    HLO_MAX_VALUE_BYTES = 64 << 20,
    HLO_MAX_GROUP_LISTS = 10000,     /* different ones */
    HLO_MAX_GROUP_MEMBERS = 1 << 25, /* in all of those */
};

#define HLO_MAX_ELEMENTS 1e18
#define HLO_MAX_RUNS 1e15 /* of one computation in a step */

#endif
