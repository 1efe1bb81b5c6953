#include "sim/program/hlo/internal/opcode.h"

#include "sim/program/hlo/internal/limits.h"
#include "support/memory.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* In order, for bsearch. */
static const struct opcode_info opcodes[] = {
    {"add", HLO_ADD, .least_operands = 2},
    {"add-dependency", HLO_IDENTITY, .least_operands = 1},
    {"after-all", .opcode = HLO_NOTHING},
    {"all-gather", HLO_COLLECTIVE, 1, PODSIM_ALL_GATHER},
    {"all-reduce", HLO_COLLECTIVE, 1, PODSIM_ALL_REDUCE},
    {"all-to-all", HLO_COLLECTIVE, 1, PODSIM_ALL_TO_ALL},
    {"async", .opcode = HLO_CALL},
    {"batch-norm-grad", .opcode = HLO_UNFUSED},
    {"batch-norm-inference", .opcode = HLO_UNFUSED},
    {"batch-norm-training", .opcode = HLO_UNFUSED},
    {"bitcast", HLO_IDENTITY, .least_operands = 1},
    {"broadcast", HLO_BROADCAST, .least_operands = 1},
    {"call", .opcode = HLO_CALL},
    {"collective-broadcast", HLO_COLLECTIVE, 1, PODSIM_BROADCAST},
    {"collective-permute", HLO_COLLECTIVE, 1, PODSIM_PERMUTE},
    {"compare", HLO_COMPARE, .least_operands = 2},
    {"concatenate", HLO_REARRANGE, .least_operands = 1},
    {"conditional", HLO_CONDITIONAL, .least_operands = 1},
    {"constant", .opcode = HLO_CONSTANT},
    {"convert", HLO_CONVERT, .least_operands = 1},
    {"convolution", HLO_CONVOLUTION, .least_operands = 2},
    {"copy", HLO_COPY, .least_operands = 1},
    {"domain", HLO_IDENTITY, .least_operands = 1},
    {"dot", HLO_DOT, .least_operands = 2},
    {"dynamic-reshape", HLO_RESHAPE, .least_operands = 1},
    {"dynamic-slice", HLO_DYNAMIC_SLICE, .least_operands = 1},
    {"dynamic-update-slice", HLO_UPDATE_SLICE, .least_operands = 2},
    {"fusion", .opcode = HLO_FUSION},
    {"gather", HLO_SLICE, .least_operands = 1},
    {"get-dimension-size", .opcode = HLO_NOTHING},
    {"get-tuple-element", HLO_TUPLE_ELEMENT, .least_operands = 1},
    {"opt-barrier", HLO_IDENTITY, .least_operands = 1},
    {"pad", HLO_REARRANGE, .least_operands = 1},
    {"parameter", .opcode = HLO_PARAMETER},
    {"partition-id", .opcode = HLO_DEVICE_ID},
    {"ragged-all-to-all", HLO_COLLECTIVE, 1, PODSIM_ALL_TO_ALL},
    {"ragged-dot", HLO_DOT, .least_operands = 2},
    {"recv", .opcode = HLO_RECEIVE},
    {"reduce", HLO_REDUCE, .least_operands = 1},
    {"reduce-scatter", HLO_COLLECTIVE, 1, PODSIM_REDUCE_SCATTER},
    {"reduce-window", HLO_REDUCE, .least_operands = 1},
    {"replica-id", .opcode = HLO_DEVICE_ID},
    {"reshape", HLO_RESHAPE, .least_operands = 1},
    {"reverse", HLO_REARRANGE, .least_operands = 1},
    {"rng-bit-generator", .opcode = HLO_UNFUSED},
    {"rng-get-and-update-state", .opcode = HLO_NOTHING},
    {"scaled-dot", HLO_DOT, .least_operands = 2},
    {"scatter", HLO_SCATTER, .least_operands = 3},
    {"select-and-scatter", .opcode = HLO_UNFUSED},
    {"send", HLO_SEND, .least_operands = 1},
    {"set-dimension-size", HLO_IDENTITY, .least_operands = 1},
    {"slice", HLO_SLICE, .least_operands = 1},
    {"sort", .opcode = HLO_UNFUSED},
    {"subtract", HLO_SUBTRACT, .least_operands = 2},
    {"topk", .opcode = HLO_UNFUSED},
    {"transpose", HLO_RESHAPE, .least_operands = 1},
    {"tuple", .opcode = HLO_TUPLE},
    {"while", HLO_WHILE, .least_operands = 1},
};

static const char elementwise_names[] =
    " abs acos acosh and asin asinh atan2 atanh bitcast-convert cbrt ceil clamp complex cosh "
    "cosine count-leading-zeros divide erf exponential exponential-minus-one floor imag iota "
    "is-finite log log-plus-one logistic map maximum minimum multiply negate not or popcnt "
    "power real reduce-precision remainder rng round-nearest-afz round-nearest-even rsqrt "
    "select shift-left shift-right-arithmetic shift-right-logical sign sine sinh sqrt "
    "stochastic-convert tan tanh xor ";

static int compare_with_name(const void *name, const void *info)
{
    return strcmp(name, ((const struct opcode_info *)info)->name);
}

static enum hlo_phase cut_phase(char *name)
{
    static const char *const endings[] = {
        [PHASE_START] = "-start", [PHASE_UPDATE] = "-update", [PHASE_DONE] = "-done"};
    char *ending = strrchr(name, '-');
    for (enum hlo_phase phase = PHASE_START; ending && phase <= PHASE_DONE; phase++) {
        if (strcmp(ending, endings[phase]) == 0) {
            *ending = 0;
            return phase;
        }
    }
    return PHASE_WHOLE;
}

const struct opcode_info *opcode_named(const char *name, enum hlo_phase *phase)
{
    static const struct opcode_info elementwise = {"", .opcode = HLO_ELEMENTWISE};
    static const struct opcode_info kernel = {"", .opcode = HLO_KERNEL};
    char spaced[HLO_MAX_NAME + 3] = " ";
    char *stem = spaced + 1;
    g_strlcpy(stem, name, HLO_MAX_NAME + 1);
    *phase = cut_phase(stem);
    const struct opcode_info *found =
        bsearch(stem, opcodes, LENGTH(opcodes), sizeof *opcodes, compare_with_name);
    if (found)
        return found;
    g_strlcat(spaced, " ", sizeof spaced);
    return strstr(elementwise_names, spaced) ? &elementwise : &kernel;
}

enum hlo_opcode opcode_of_target(const char *target)
{
    static const struct opcode_info targets[] = {
        {"AllocateBuffer", .opcode = HLO_NOTHING},
        {"AssumeGatherIndicesInBound", .opcode = HLO_IDENTITY},
        {"AsyncCollectiveDone", .opcode = HLO_NOTHING},
        {"AsyncCollectiveStart", .opcode = HLO_NOTHING},
        {"ConcatBitcast", .opcode = HLO_NOTHING},
        {"LayoutConstraint", .opcode = HLO_IDENTITY},
        {"MoveToDevice", .opcode = HLO_OFFLOAD},
        {"MoveToHost", .opcode = HLO_OFFLOAD},
        {"TopK", .opcode = HLO_UNFUSED},
        {"X64Combine", .opcode = HLO_ELEMENTWISE},
        {"X64SplitHigh", .opcode = HLO_ELEMENTWISE},
        {"X64SplitLow", .opcode = HLO_ELEMENTWISE},
        {"annotate_device_placement", .opcode = HLO_OFFLOAD},
    };
    const struct opcode_info *found =
        bsearch(target, targets, LENGTH(targets), sizeof *targets, compare_with_name);
    return found ? found->opcode : HLO_KERNEL;
}
