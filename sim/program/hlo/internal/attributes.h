/* The `key=value` pairs after an instruction, or after the module's name. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_ATTRIBUTES_H
#define SIM_PROGRAM_HLO_INTERNAL_ATTRIBUTES_H

#include "sim/program/hlo/internal/scanner.h"

#include <glib.h>

/* Those that matter to cost, in the order of their names. */
enum attribute {
    ATTRIBUTE_BACKEND_CONFIG,
    ATTRIBUTE_BATCH_GROUP_COUNT,
    ATTRIBUTE_BODY,
    ATTRIBUTE_BRANCH_COMPUTATIONS,
    ATTRIBUTE_CALLS,
    ATTRIBUTE_CHANNEL_ID,
    ATTRIBUTE_CONDITION,
    ATTRIBUTE_CUSTOM_CALL_TARGET,
    ATTRIBUTE_DIM_LABELS,
    ATTRIBUTE_DIRECTION,
    ATTRIBUTE_FALSE_COMPUTATION,
    ATTRIBUTE_FEATURE_GROUP_COUNT,
    ATTRIBUTE_FRONTEND_ATTRIBUTES,
    ATTRIBUTE_INDEX,
    ATTRIBUTE_IS_HOST_TRANSFER,
    ATTRIBUTE_IS_SCHEDULED,
    ATTRIBUTE_LHS_BATCH_DIMS,
    ATTRIBUTE_LHS_CONTRACTING_DIMS,
    ATTRIBUTE_LHS_RAGGED_DIMS,
    ATTRIBUTE_METADATA,
    ATTRIBUTE_NUM_PARTITIONS,
    ATTRIBUTE_OPERAND_PRECISION,
    ATTRIBUTE_REPLICA_COUNT,
    ATTRIBUTE_REPLICA_GROUPS,
    ATTRIBUTE_SHARDING,
    ATTRIBUTE_SOURCE_TARGET_PAIRS,
    ATTRIBUTE_TO_APPLY,
    ATTRIBUTE_TRUE_COMPUTATION,
    ATTRIBUTE_USE_GLOBAL_DEVICE_IDS,
    ATTRIBUTE_WINDOW,
    ATTRIBUTES,
};

/* Start from all zeroes. It can be read into again. */
struct attributes {
    GString *values[ATTRIBUTES];
    bool is_given[ATTRIBUTES];
};

bool attributes_read(struct attributes *attributes, struct scanner *scanner);
void attributes_release(struct attributes *attributes);

/* NULL if it is not given. */
const char *attribute_text(const struct attributes *attributes, enum attribute key);

bool attribute_has(const struct attributes *attributes, enum attribute key, const char *part);

/* `otherwise` if it is not given, and NaN if it is no integer. */
double attribute_number(const struct attributes *attributes, enum attribute key, double otherwise);

const char *attribute_name(enum attribute key);

#endif
