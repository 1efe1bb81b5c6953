#include "sim/program/hlo/internal/trip_count.h"

#include <math.h>

enum { MOST_STEPS = 400 }; /* for one loop, so that no module makes this slow or deep */

/* An integer: `offset`, plus a part of the loop's state unless `slot` is NONE. */
struct term {
    double offset; /* NaN if it is no such thing */
    int slot;
};

enum { WHOLE_STATE = -2 }; /* the slot of a state that is no tuple */

static const struct term unknown = {NAN, NONE};

/* Where a value is sought. */
struct frame {
    int computation;
    const struct hlo_instruction *call; /* that was followed to get here, or NULL */
    const struct frame *outer;          /* of that call */
    bool is_in_loop;                    /* its parameter is the state of the loop in question */
};

/* A value: an instruction, or one part of the tuple that it gives. */
struct place {
    int instruction;
    int part; /* or NONE */
    const struct frame *frame;
};

struct search {
    const struct hlo_module *module;
    int steps;
    bool is_comparing; /* the value sought is a condition: its sides are then in `sides` */
    struct term sides[2];
    enum direction direction;
};

static struct term evaluate(struct search *search, struct place place);

static struct term evaluate_operand(struct search *search, const struct hlo_instruction *it,
                                    int index, int part, const struct frame *frame)
{
    if (index >= it->operand_count)
        return unknown;
    return evaluate(search, (struct place){operand_of(search->module, it, index), part, frame});
}

static struct term evaluate_result(struct search *search, const struct frame *frame, int part)
{
    int root = search->module->computations.items[frame->computation].root;
    return evaluate(search, (struct place){root, part, frame});
}

/* What each turn adds to a part of the state. */
static double step_of(struct search *search, const struct hlo_instruction *loop, int slot)
{
    const struct frame body = {callee_of(search->module, loop, 1), .is_in_loop = true};
    struct term next = evaluate_result(search, &body, slot == WHOLE_STATE ? NONE : slot);
    return next.slot == slot ? next.offset : NAN;
}

/* A computation that has one caller may get a constant from it. */
static struct term evaluate_parameter(struct search *search, int index, struct place place)
{
    const struct frame *frame = place.frame;
    if (frame->call)
        return evaluate_operand(search, frame->call, index, place.part, frame->outer);
    if (frame->is_in_loop)
        return (struct term){0, place.part == NONE ? WHOLE_STATE : place.part};
    const struct hlo_computation *own = &search->module->computations.items[frame->computation];
    if (own->caller == NONE)
        return unknown;
    const struct hlo_instruction *caller = &search->module->instructions.items[own->caller];
    if (caller->opcode == HLO_WHILE &&
        (place.part == NONE || step_of(search, caller, place.part) != 0))
        return unknown;
    if (caller->opcode == HLO_CONDITIONAL)
        for (index = 1; callee_of(search->module, caller, index - 1) != frame->computation;)
            index++;
    return evaluate_operand(search, caller, index, place.part,
                            &(struct frame){.computation = own->parent});
}

static struct term evaluate_sum(struct search *search, const struct hlo_instruction *it,
                                const struct frame *frame)
{
    struct term a = evaluate_operand(search, it, 0, NONE, frame);
    struct term b = evaluate_operand(search, it, 1, NONE, frame);
    if (b.slot != NONE && (a.slot != NONE || it->opcode == HLO_SUBTRACT))
        return unknown;
    return (struct term){a.offset + (it->opcode == HLO_ADD ? b.offset : -b.offset),
                         a.slot != NONE ? a.slot : b.slot};
}

static struct term evaluate_comparison(struct search *search, const struct hlo_instruction *it,
                                       const struct frame *frame)
{
    if (search->is_comparing) {
        search->is_comparing = false;
        search->direction = it->direction;
        for (int side = 0; side < 2; side++)
            search->sides[side] = evaluate_operand(search, it, side, NONE, frame);
    }
    return unknown;
}

static struct term evaluate(struct search *search, struct place place)
{
    const struct hlo_instruction *it = &search->module->instructions.items[place.instruction];
    if (search->steps++ > MOST_STEPS || it->phase != PHASE_WHOLE)
        return it->opcode == HLO_COPY && search->steps <= MOST_STEPS
                   ? evaluate_operand(search, it, 0, place.part, place.frame)
                   : unknown;
    switch (it->opcode) {
    case HLO_CONSTANT:
        return (struct term){it->value, NONE};
    case HLO_PARAMETER:
        return evaluate_parameter(search, it->index, place);
    case HLO_TUPLE:
        return place.part == NONE ? unknown
                                  : evaluate_operand(search, it, place.part, NONE, place.frame);
    case HLO_TUPLE_ELEMENT:
        return place.part != NONE ? unknown
                                  : evaluate_operand(search, it, 0, it->index, place.frame);
    case HLO_IDENTITY:
    case HLO_COPY:
    case HLO_RESHAPE:
    case HLO_CONVERT:
        return evaluate_operand(search, it, 0, place.part, place.frame);
    case HLO_ADD:
    case HLO_SUBTRACT:
        return search->is_comparing ? unknown : evaluate_sum(search, it, place.frame);
    case HLO_COMPARE:
        return evaluate_comparison(search, it, place.frame);
    case HLO_FUSION:
    case HLO_CALL:
        return evaluate_result(
            search, &(struct frame){callee_of(search->module, it, 0), it, .outer = place.frame},
            place.part);
    default:
        return unknown;
    }
}

/* How many times in a row `gap DIRECTION 0` holds, if each adds `step` to it. */
static double turns_of(double gap, double step, enum direction direction)
{
    if (direction == GREATER || direction == GREATER_OR_EQUAL)
        return turns_of(-gap, -step, direction == GREATER ? LESS : LESS_OR_EQUAL);
    if (direction == EQUAL)
        return gap == 0 && step == 0 ? NAN : (double)(gap == 0);
    if (direction == NOT_EQUAL)
        return gap * step <= 0 && fmod(gap, step) == 0 ? fabs(gap / step) : NAN;
    if (gap > 0 || (gap == 0 && direction == LESS))
        return 0;
    if (step <= 0)
        return NAN;
    return direction == LESS ? ceil(-gap / step) : floor(-gap / step) + 1;
}

double trip_count_of(const struct hlo_module *module, int computation,
                     const struct hlo_instruction *loop, bool *assumes_start)
{
    struct search search = {module, .is_comparing = true, .sides = {unknown, unknown}};
    evaluate_result(&search, &(struct frame){callee_of(module, loop, 0), .is_in_loop = true}, NONE);
    search.is_comparing = false;
    const struct hlo_instruction *state = &module->instructions.items[operand_of(module, loop, 0)];
    bool is_whole_module =
        computation == module->entry && state->opcode == HLO_PARAMETER && state->shape->is_tuple;

    double gap = 0;
    double step = 0;
    *assumes_start = false;
    for (int side = 0; side < 2; side++) {
        struct term term = search.sides[side];
        double sign = side == 0 ? 1 : -1;
        gap += sign * term.offset;
        if (term.slot == NONE)
            continue;
        double own_step = step_of(&search, loop, term.slot);
        step += sign * own_step;
        if (is_whole_module && own_step == 1) {
            *assumes_start = true;
            continue;
        }
        int part = term.slot == WHOLE_STATE ? NONE : term.slot;
        gap += sign *
               evaluate_operand(&search, loop, 0, part, &(struct frame){.computation = computation})
                   .offset;
    }
    return isnan(gap + step) ? NAN : turns_of(gap, step, search.direction);
}
