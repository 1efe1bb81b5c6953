/* XLA's operations, in as many kinds as their cost needs. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_OPCODE_H
#define SIM_PROGRAM_HLO_INTERNAL_OPCODE_H

#include "sim/graph/collective.h"

enum hlo_opcode {
    /* These move no data. */
    HLO_PARAMETER,
    HLO_CONSTANT,
    HLO_DEVICE_ID,
    HLO_TUPLE,
    HLO_TUPLE_ELEMENT,
    HLO_IDENTITY, /* its first operand, perhaps with another shape */
    HLO_NOTHING,  /* a token, or a buffer that is only allocated */

    /* XLA can fuse these into what uses them. */
    HLO_COPY,
    HLO_RESHAPE, /* or a transpose */
    HLO_CONVERT,
    HLO_ADD,
    HLO_SUBTRACT,
    HLO_COMPARE,
    HLO_ELEMENTWISE,
    HLO_BROADCAST,
    HLO_REARRANGE, /* concatenate, pad or reverse */
    HLO_SLICE,     /* or a gather */
    HLO_DYNAMIC_SLICE,

    HLO_UPDATE_SLICE,
    HLO_SCATTER,
    HLO_REDUCE,
    HLO_DOT,
    HLO_CONVOLUTION,
    HLO_UNFUSED, /* such as a sort: it takes the time of its bytes */
    HLO_KERNEL,  /* work that the text does not describe, such as a custom call */
    HLO_OFFLOAD, /* to or from the host's memory */
    HLO_COLLECTIVE,
    HLO_SEND,
    HLO_RECEIVE,

    HLO_FUSION,
    HLO_CALL,
    HLO_WHILE,
    HLO_CONDITIONAL,
};

/* Of X, X-start, and X-update or X-done. */
enum hlo_phase { PHASE_WHOLE, PHASE_START, PHASE_UPDATE, PHASE_DONE };

struct opcode_info {
    const char *name;
    enum hlo_opcode opcode;
    int least_operands;
    enum podsim_operation operation; /* of HLO_COLLECTIVE */
};

/* An unknown name is a kernel. */
const struct opcode_info *opcode_named(const char *name, enum hlo_phase *phase);

/* What a custom call with this target does. */
enum hlo_opcode opcode_of_target(const char *target);

static inline bool moves_no_data(enum hlo_opcode opcode)
{
    return opcode <= HLO_NOTHING;
}

static inline bool is_fusible(enum hlo_opcode opcode)
{
    return opcode >= HLO_COPY && opcode <= HLO_DYNAMIC_SLICE;
}

static inline bool is_slice(enum hlo_opcode opcode)
{
    return opcode == HLO_SLICE || opcode == HLO_DYNAMIC_SLICE;
}

static inline bool is_product(enum hlo_opcode opcode)
{
    return opcode == HLO_DOT || opcode == HLO_CONVOLUTION;
}

#endif
