#include "analysis/report/perfetto/slice_stack.h"

#include <math.h>
#include <stdlib.h>

static const size_t limits[TIERS] = {500000, 300000, 200000};
static const enum tier tiers[DEPTHS] = {TIER_JOBS, TIER_JOBS, TIER_ACTIVITIES, TIER_STEPS,
                                        TIER_STEPS};
static const char *const categories[DEPTHS] = {"job", "state", "activity", "step", "phase"};

/* An eighth of a microsecond is exact in binary and in nanoseconds. Keeping to 46 bits leaves room
 * in a double for a viewer to multiply by 1,000 without rounding. */
double trace_time_us(double time_s)
{
    int bits;
    frexp(time_s * 1e6, &bits);
    double grain = fmax(0.125, ldexp(1, bits - 46));
    return round(time_s * 1e6 / grain) * grain;
}

static bool is_empty(const struct buffered_slice *slice)
{
    return slice->event.to_us == slice->event.from_us && slice->depth > DEPTH_JOB;
}

static void free_texts(const struct slice_event *event)
{
    free((char *)event->name);
    free((char *)event->args);
}

void slice_stack_pop(struct slice_buffer *buffer, struct slice_stack *stack, enum depth depth,
                     double time_s)
{
    stack->now_us = fmax(stack->now_us, trace_time_us(time_s));
    while (stack->height > (int)depth) {
        size_t index = stack->open[--stack->height];
        struct buffered_slice *slice = &buffer->slices.items[index];
        slice->event.to_us = stack->now_us;
        if (is_empty(slice) && index + 1 == buffer->slices.count) {
            buffer->used[tiers[slice->depth]]--;
            buffer->slices.count--;
            free_texts(&slice->event);
        }
    }
}

bool slice_stack_push(struct slice_buffer *buffer, struct slice_stack *stack, enum depth depth,
                      double time_s, char *name, char *args)
{
    slice_stack_pop(buffer, stack, depth, time_s);
    const struct slice_event event = {stack->track, categories[depth], name, stack->now_us,
                                      .args = args};
    bool is_full = buffer->used[tiers[depth]] == limits[tiers[depth]];
    if (stack->height < (int)depth || is_full) {
        buffer->left_out += is_full;
        free(name);
        free(args);
        return false;
    }
    buffer->used[tiers[depth]]++;
    stack->open[stack->height++] = buffer->slices.count;
    APPEND(buffer->slices, (struct buffered_slice){event, depth});
    return true;
}

void slice_stack_rename(struct slice_buffer *buffer, const struct slice_stack *stack,
                        enum depth depth, const char *name)
{
    struct slice_event *event = &buffer->slices.items[stack->open[depth]].event;
    free((char *)event->name);
    event->name = duplicate_text(name);
}

void slice_buffer_write(const struct slice_buffer *buffer, FILE *stream)
{
    for (size_t i = 0; i < buffer->slices.count; i++)
        if (!is_empty(&buffer->slices.items[i]))
            perfetto_slice(&buffer->slices.items[i].event, stream);
}

void slice_buffer_release(struct slice_buffer *buffer)
{
    for (size_t i = 0; i < buffer->slices.count; i++)
        free_texts(&buffer->slices.items[i].event);
    free(buffer->slices.items);
}
