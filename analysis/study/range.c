#include "analysis/study/range.h"

#include "support/memory.h"
#include "support/quantity.h"
#include "support/sanitize.h"

#include <ctype.h>
#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PLAIN = -1 };

/* The last value counts as reached within this share of a step. */
static const double tolerance = 1e-9;

/* An end of a range, or its step. */
struct term {
    double value;     /* in base units */
    int kind;         /* a quantity, or PLAIN */
    const char *unit; /* as written */
    double unit_size;
};

struct range {
    struct term first;
    struct term last;
    struct term step;
    bool has_step;
    bool multiplies;
};

bool is_range(const char *text)
{
    const char *dots = strstr(text, "..");
    const char *digit = text + (*text == '-');
    digit += *digit == '.';
    return dots && dots[2] != '/' && isdigit((unsigned char)*digit);
}

static bool read_term(const char *text, struct term *out, struct podsim_error *err)
{
    struct podsim_error ignored;
    *out = (struct term){.kind = PLAIN, .unit = "", .unit_size = 1};
    if (parse_number(text, &out->value, &ignored))
        return true;
    out->unit = text + strlen(text);
    while (out->unit > text && !isdigit((unsigned char)out->unit[-1]))
        out->unit--;
    struct short_text one = show_format("1%s", out->unit);
    for (out->kind = QUANTITY_TIME; out->kind <= QUANTITY_FRACTION; out->kind++)
        if (parse_quantity(text, out->kind, &out->value, &ignored) &&
            parse_quantity(one.text, out->kind, &out->unit_size, &ignored))
            return true;
    return podsim_fail(err, PODSIM_INVALID,
                       "\"%s\" is neither a number nor a quantity; write a range such as 1..8, "
                       "10min..1h:10min or 1..64:x2, or a list with commas",
                       sanitize(text).text);
}

/* Cuts `text` up, and borrows it. */
static bool read_range(char *text, struct range *out, struct podsim_error *err)
{
    char *last = strstr(text, "..");
    *last = '\0';
    last += strlen("..");
    char *step = strchr(last, ':');
    if (step)
        *step++ = '\0';
    *out = (struct range){.has_step = step, .multiplies = step && *step == 'x'};
    return read_term(text, &out->first, err) && read_term(last, &out->last, err) &&
           (!step || read_term(step + out->multiplies, &out->step, err));
}

/* Zero needs no unit. */
static bool has_kind(const struct term *term)
{
    return term->kind != PLAIN || term->value != 0;
}

/* Finds the term with the finest unit. */
static bool choose_unit(const struct range *range, struct term *unit, struct podsim_error *err)
{
    const struct term *terms[] = {&range->first, &range->last, &range->step};
    size_t count = range->has_step && !range->multiplies ? 3 : 2;
    *unit = range->first;
    for (size_t i = 1; i < count; i++) {
        if (!has_kind(terms[i]))
            continue;
        if (has_kind(unit) && terms[i]->kind != unit->kind)
            return podsim_fail(err, PODSIM_INVALID, "its ends and its step need units of one kind");
        if (!has_kind(unit) || terms[i]->unit_size < unit->unit_size)
            *unit = *terms[i];
    }
    return true;
}

/* Without a step, a range counts in its one unit. */
static bool choose_step(struct range *range, const struct term *unit, struct podsim_error *err)
{
    const struct term *first = &range->first;
    const struct term *last = &range->last;
    if (range->multiplies)
        return (range->step.kind == PLAIN && range->step.value > 1 && first->value > 0 &&
                last->value > 0) ||
               podsim_fail(err, PODSIM_INVALID,
                           "a factor must be a number above 1, between ends above 0");
    if (range->has_step)
        return range->step.value > 0 ||
               podsim_fail(err, PODSIM_INVALID, "its step must be above zero, even to count down");
    range->step.value = unit->unit_size;
    double steps = (last->value - first->value) / unit->unit_size;
    bool one_unit = !has_kind(first) || !has_kind(last) || first->unit_size == last->unit_size;
    return (one_unit && fabs(steps - round(steps)) < tolerance) ||
           podsim_fail(err, PODSIM_INVALID,
                       "needs a step, as in 0.1..0.5:0.1 or 10min..1h:10min, or a factor, as in "
                       "1GiB..1TiB:x2");
}

static double count_values(const struct range *range)
{
    double steps = range->multiplies
                       ? log(range->last.value / range->first.value) / log(range->step.value)
                       : (range->last.value - range->first.value) / range->step.value;
    return floor(fabs(steps) + tolerance) + 1;
}

static double value_at(const struct range *range, int index)
{
    double steps = range->last.value < range->first.value ? -index : index;
    if (range->multiplies)
        return range->first.value * pow(range->step.value, steps);
    double value = range->first.value + steps * range->step.value;
    return index > 0 && fabs(value) < tolerance * range->step.value ? 0 : value;
}

/* Drops the last bits, so that three tenths are 0.3. */
static struct short_text show_rounded(double value)
{
    return show_exact(value == floor(value) ? value : round_to_digits(value, 13));
}

bool range_expand(const char *text, size_t limit, GPtrArray *out, struct podsim_error *err)
{
    g_autofree char *copy = duplicate_text(text);
    struct range range;
    struct term unit;
    bool valid =
        read_range(copy, &range, err) && choose_unit(&range, &unit, err) &&
        choose_step(&range, &unit, err) &&
        (count_values(&range) <= (double)limit ||
         podsim_fail(err, PODSIM_INVALID, "has over %s values", show_count((double)limit).text));
    for (int i = 0; valid && i < count_values(&range); i++) {
        struct short_text number = show_rounded(value_at(&range, i) / unit.unit_size);
        g_ptr_array_add(out, duplicate_text(show_format("%s%s", number.text, unit.unit).text));
    }
    return valid;
}
