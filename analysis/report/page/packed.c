#include "analysis/report/page/packed.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

void pack_whole(struct packed *packed, uint64_t number)
{
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { MOST_LETTERS = 13 };
    if (packed->count + MOST_LETTERS > packed->capacity)
        packed->items = reserve(packed->items, &packed->capacity, packed->count + MOST_LETTERS, 1);
    char *out = packed->items + packed->count;
    for (; number >= 32; number /= 32)
        *out++ = letters[32 + number % 32];
    *out++ = letters[number];
    packed->count = out - packed->items;
}

void pack_signed(struct packed *packed, int64_t number)
{
    pack_whole(packed, number < 0 ? 2 * (uint64_t)-number - 1 : 2 * (uint64_t)number);
}

json_t *packed_json(struct packed *packed)
{
    json_t *json = checked(json_stringn_nocheck(packed->items ? packed->items : "", packed->count));
    free(packed->items);
    *packed = (struct packed){0};
    return json;
}

struct clock clock_until(double end_s)
{
    double per_hundred_s = 1;
    while (end_s > 0 && end_s * per_hundred_s <= 1e10 && per_hundred_s < 1e22)
        per_hundred_s *= 10;
    struct clock clock = {per_hundred_s / 100, 0};
    clock.end = llround(end_s * clock.ticks_per_s);
    return clock;
}

int64_t clock_ticks(const struct clock *clock, double time_s)
{
    return llround(fmin(time_s * clock->ticks_per_s, (double)clock->end));
}
