#include "sim/program/hlo/internal/rewrites.h"

#include <math.h>
#include <stdlib.h>

static bool is_narrower(struct element_type a, struct element_type b)
{
    return a.bits < b.bits && a.is_float == b.is_float;
}

static bool reduces(const struct value *value)
{
    return value->opcode == HLO_COLLECTIVE &&
           (value->operation == PODSIM_ALL_REDUCE || value->operation == PODSIM_REDUCE_SCATTER);
}

/* How many of its first inputs it passes on with their values unchanged. */
static int inputs_passed_on(const struct value *value)
{
    switch (value->opcode) {
    case HLO_CONVERT:
    case HLO_BROADCAST:
    case HLO_SLICE:
    case HLO_DYNAMIC_SLICE:
        return 1;
    case HLO_COLLECTIVE:
        return !reduces(value);
    case HLO_UPDATE_SLICE:
        return 2;
    case HLO_REARRANGE:
        return value->input_count;
    default:
        return 0;
    }
}

/* What only moves narrow numbers is narrow. */
static void narrow_by_inputs(struct dataflow *flow)
{
    for (size_t i = 0; i < flow->values.count; i++) {
        struct value *value = &flow->values.items[i];
        struct element_type widest = {0};
        for (int input = 0; input < inputs_passed_on(value); input++)
            if (input_of(flow, value, input)->type.bits > widest.bits)
                widest = input_of(flow, value, input)->type;
        if (widest.bits > 0 && is_narrower(widest, value->type))
            value->type = widest;
        if (reduces(value) && value->instruction->collective.is_promoted &&
            (value->part == 0 || input_of(flow, value, 0)->type.bits <= 16))
            value->type.bits = MIN(value->type.bits, 16);
    }
}

/* A program may want a sum wide, and then its reducer is not marked as promoted. Merged
 * all-reduces keep only the reducer of the first. */
static bool may_be_widened(const struct value *value)
{
    if (value->opcode == HLO_COLLECTIVE)
        return reduces(value) && value->part > 0;
    return value->input_count > 0;
}

/* What all its users round at once need not be kept wide. */
static void narrow_by_users(struct dataflow *flow)
{
    int *needed_bits = allocate(flow->values.count, sizeof *needed_bits);
    needed_bits[flow->root] = INT_MAX;
    for (size_t i = flow->values.count; i-- > 0;) {
        struct value *value = &flow->values.items[i];
        if (!value->is_live)
            continue;
        if (value->type.is_float && may_be_widened(value) && needed_bits[i] >= 16)
            value->type.bits = MIN(value->type.bits, needed_bits[i]);
        for (int input = 0; input < value->input_count; input++) {
            int *bits = &needed_bits[input_index(flow, value, input)];
            bool rounds =
                value->type.is_float && (input < inputs_passed_on(value) || reduces(value));
            *bits = MAX(*bits, rounds ? value->type.bits : INT_MAX);
        }
    }
    free(needed_bits);
}

/* The CPU back end computes and sends in f32 what the program has in narrower types. It converts
 * before and after each operation, which shows what the type was. */
static void undo_widening(struct dataflow *flow, struct rewrites *counts)
{
    narrow_by_inputs(flow);
    narrow_by_users(flow);
    for (size_t i = 0; i < flow->values.count; i++) {
        struct value *value = &flow->values.items[i];
        if (value->opcode == HLO_CONVERT && value->type.bits == input_of(flow, value, 0)->type.bits)
            value->opcode = HLO_IDENTITY;
        if (value->opcode == HLO_COLLECTIVE)
            counts->narrowed +=
                value->type.bits <
                operand_shape(flow->module, value->instruction, value->part)->type.bits;
    }
    dataflow_count_users(flow);
}

static bool is_lone_sum(const struct value *value)
{
    return reduces(value) && value->instruction->collective.is_sum && value->users == 1;
}

/* all-reduce(a) + all-reduce(b) is all-reduce(a + b), as in XLA's AllReduceReassociate. */
static void reassociate(struct dataflow *flow, struct rewrites *counts)
{
    for (size_t i = 0; i < flow->values.count; i++) {
        struct value *sum = &flow->values.items[i];
        if (sum->opcode != HLO_ADD || !sum->is_live)
            continue;
        int later = MAX(input_index(flow, sum, 0), input_index(flow, sum, 1));
        struct value *a =
            &flow->values.items[MIN(input_index(flow, sum, 0), input_index(flow, sum, 1))];
        struct value *b = &flow->values.items[later];
        if (!is_lone_sum(a) || !is_lone_sum(b) || a->operation != b->operation ||
            a->instruction->collective.groups != b->instruction->collective.groups)
            continue;
        /* The two change places, and the earlier collective goes. */
        struct value collective = *b;
        struct value addition = *sum;
        flow->inputs.items[addition.first_input] = input_index(flow, a, 0);
        flow->inputs.items[addition.first_input + 1] = input_index(flow, b, 0);
        flow->inputs.items[collective.first_input] = later;
        addition.elements = input_of(flow, a, 0)->elements;
        addition.input_count = 2;
        collective.users = sum->users;
        collective.part = 0;
        *b = addition;
        *sum = collective;
        a->opcode = HLO_IDENTITY;
        counts->reassociated++;
    }
    dataflow_count_users(flow);
}

static int group_size(const struct dataflow *flow, const struct value *collective)
{
    const struct hlo_groups *groups =
        flow->module->groups.items[collective->instruction->collective.groups];
    return groups->next ? 1 : groups->size;
}

/* Which values differ by device, and are worked out from its number and constants alone. A loop's
 * state may hold such a value, since XLA moves it out of the loop. */
static bool *find_device_offsets(const struct dataflow *flow, const bool *is_invariant)
{
    bool *is_offset = allocate(flow->values.count, sizeof *is_offset);
    for (size_t i = 0; i < flow->values.count; i++) {
        const struct value *value = &flow->values.items[i];
        is_offset[i] = value->opcode == HLO_DEVICE_ID ||
                       (flow->module->is_for_cpu && is_invariant[i] && value->elements == 1);
        for (int input = 0; is_fusible(value->opcode) && input < value->input_count; input++)
            is_offset[i] |= value->elements == 1 && is_offset[input_index(flow, value, input)];
    }
    return is_offset;
}

static bool takes_own_share(const struct dataflow *flow, const struct value *slice,
                            const bool *is_offset)
{
    if (slice->opcode != HLO_DYNAMIC_SLICE || !slice->is_live)
        return false;
    const struct value *whole = input_of(flow, slice, 0);
    if (!reduces(whole) || whole->operation != PODSIM_ALL_REDUCE || group_size(flow, whole) == 1 ||
        fmod(whole->elements, slice->elements * group_size(flow, whole)) != 0)
        return false;
    for (int input = 1; input < slice->input_count; input++)
        if (is_offset[input_index(flow, slice, input)])
            return true;
    return false;
}

/* An all-reduce of which each device keeps only its own share is a reduce-scatter, as in XLA's
 * ReduceScatterCreator. Dumps leave out the tables of offsets, so the shares go by their size. */
static void scatter(struct dataflow *flow, struct rewrites *counts)
{
    bool *is_invariant = dataflow_invariants(flow);
    bool *is_offset = find_device_offsets(flow, is_invariant);
    int *slices = allocate(flow->values.count, sizeof *slices);
    for (size_t i = 0; i < flow->values.count; i++)
        if (takes_own_share(flow, &flow->values.items[i], is_offset))
            slices[input_index(flow, &flow->values.items[i], 0)]++;
    for (size_t i = 0; i < flow->values.count; i++) {
        struct value *value = &flow->values.items[i];
        if (slices[i] > 0 && slices[i] == value->users) {
            value->operation = PODSIM_REDUCE_SCATTER;
            value->elements /= group_size(flow, value);
            counts->scattered++;
        }
    }
    free(slices);
    free(is_offset);
    free(is_invariant);
}

void rewrite_collectives(struct dataflow *flow, struct rewrites *counts)
{
    if (flow->module->is_for_cpu)
        undo_widening(flow, counts);
    reassociate(flow, counts);
    scatter(flow, counts);
}
