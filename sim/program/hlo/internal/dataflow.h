/* One computation as values and what they are made from. Calls and fusions are expanded, and
 * tuples, copies and reshapes are seen through. It is what podsim fuses and schedules itself. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_DATAFLOW_H
#define SIM_PROGRAM_HLO_INTERNAL_DATAFLOW_H

#include "sim/program/hlo/internal/module.h"

/* A collective of several operands is a value for each. */
struct value {
    const struct hlo_instruction *instruction;
    enum hlo_opcode opcode;
    struct element_type type;
    double elements;
    int first_input; /* in the dataflow's `inputs`; all are earlier values */
    int input_count;
    int slot; /* of a part of the computation's parameter, or NONE */
    /* Of a collective: what it does, and to which of its operands. */
    enum podsim_operation operation;
    int part;
    /* Set by dataflow_count_users. */
    int users;
    bool is_live;
};

struct dataflow {
    const struct hlo_module *module;
    LIST(struct value) values;
    struct int_list inputs;
    int root;
};

struct dataflow dataflow_of(const struct hlo_module *module, int computation);
void dataflow_release(struct dataflow *flow);

/* Also makes the users of an HLO_IDENTITY use its input. Live values are those that the result
 * needs, and all products, collectives, kernels and loops. */
void dataflow_count_users(struct dataflow *flow);

/* For each value, whether it is a part of a loop's state that the body passes on unchanged. The
 * caller frees them. */
bool *dataflow_invariants(const struct dataflow *flow);

static inline int input_index(const struct dataflow *flow, const struct value *value, int index)
{
    return flow->inputs.items[value->first_input + index];
}

static inline struct value *input_of(const struct dataflow *flow, const struct value *value,
                                     int index)
{
    return &flow->values.items[input_index(flow, value, index)];
}

static inline double bytes_of(const struct value *value, double elements)
{
    return elements * value->type.bits / 8;
}

#endif
