/* An HLO module as it was read. Instructions come after their operands, and computations after
 * those that they call, so one pass in order sees every part before its uses. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_MODULE_H
#define SIM_PROGRAM_HLO_INTERNAL_MODULE_H

#include "models/product_time.h"
#include "sim/program/hlo/internal/opcode.h"
#include "sim/program/hlo/internal/replica_groups.h"
#include "sim/program/hlo/internal/shape.h"
#include "support/table.h"

#include <glib.h>

enum { NONE = -1 };

enum direction { LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL, EQUAL, NOT_EQUAL };

struct hlo_product {
    struct product shape;
    double passes; /* of bf16, that its precision takes */
};

struct hlo_collective {
    enum podsim_operation operation;
    int groups; /* in the module's `groups` */
    int channel;
    bool is_sum;
    bool is_promoted; /* the CPU widened it from 16 bits */
};

/* Each has its own efficiency on a device. */
enum kernel_kind { KERNEL_MATMUL, KERNEL_ATTENTION, KERNEL_EXPERTS, KERNEL_KINDS };

struct hlo_kernel {
    const char *target; /* or NULL */
    const char *name;   /* that Pallas gave it, or NULL */
    double flop;
    double time_s;
    double bytes; /* if the kernel states them, or 0 */
    enum kernel_kind kind;
};

struct hlo_instruction {
    const char *name;
    const struct hlo_shape *shape; /* of X-start, what X would give */
    enum hlo_opcode opcode;
    enum hlo_phase phase;
    int line;
    /* In the module's `links`: its operands, then the computations that it runs. A loop's are its
     * condition and its body. */
    int first_link;
    int operand_count;
    int callee_count;
    union {
        int index;    /* of a parameter, or of a tuple's element */
        double value; /* of a constant; NaN unless it is one integer */
        double trips; /* NaN if not known */
        enum direction direction;
        struct hlo_product product;
        struct hlo_collective collective; /* of a send or a receive, too */
        struct hlo_kernel kernel;
    };
};

/* A TPU runs an asynchronous collective in several fusions, each with a copy of it. */
enum collective_part { PART_WHOLE, PART_START, PART_MIDDLE, PART_END };

struct hlo_computation {
    const char *name;
    int first; /* of its instructions */
    int end;
    int root;
    enum collective_part part;
    /* The instruction that runs it, and that one's computation; NONE unless there is just one. */
    int caller;
    int parent;
    int callers;
    int depth;       /* of the calls below it */
    bool is_reached; /* from ENTRY */
    bool is_body;    /* ENTRY, or what a loop or a conditional that is reached runs */
};

struct hlo_module {
    const char *path;
    int partitions;
    int replicas;
    bool is_scheduled;
    bool is_for_cpu; /* compiled to the end, by XLA's CPU back end */
    int entry;
    LIST(struct hlo_computation) computations;
    LIST(struct hlo_instruction) instructions;
    struct int_list links;
    LIST(struct hlo_groups *) groups;
    struct table shapes;
    GStringChunk *names;
};

void module_release(struct hlo_module *module);

/* Whether its fusions and its order are those that an accelerator would have. */
static inline bool keeps_schedule(const struct hlo_module *module)
{
    return module->is_scheduled && !module->is_for_cpu;
}

static inline int operand_of(const struct hlo_module *module, const struct hlo_instruction *it,
                             int index)
{
    return module->links.items[it->first_link + index];
}

static inline int callee_of(const struct hlo_module *module, const struct hlo_instruction *it,
                            int index)
{
    return operand_of(module, it, it->operand_count + index);
}

static inline const struct hlo_shape *operand_shape(const struct hlo_module *module,
                                                    const struct hlo_instruction *it, int index)
{
    return module->instructions.items[operand_of(module, it, index)].shape;
}

/* X-update and X-done only wait for their X-start. */
static inline bool does_work(const struct hlo_instruction *it)
{
    return it->phase <= PHASE_START;
}

static inline bool is_control(enum hlo_opcode opcode)
{
    return opcode == HLO_WHILE || opcode == HLO_CONDITIONAL;
}

/* How much larger than its input a collective's output is. */
double collective_growth(const struct hlo_module *module, const struct hlo_collective *collective);

/* The larger of a collective's input and output. */
double collective_bytes(const struct hlo_module *module, const struct hlo_instruction *it);

/* Fails with "FILE:LINE: message". */
bool module_fail(const struct hlo_module *module, const struct hlo_instruction *it,
                 struct podsim_error *err, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
