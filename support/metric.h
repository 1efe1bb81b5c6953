/* What a number in a run's summary means. */
#ifndef SUPPORT_METRIC_H
#define SUPPORT_METRIC_H

enum metric_unit {
    METRIC_NUMBER, /* a count, a ratio, or any unit that is shown as a plain number */
    METRIC_SECONDS,
    METRIC_CHIP_SECONDS,
    METRIC_FRACTION, /* 0 to 1 */
};

/* Which way of changing is usually for the better. */
enum direction { BETTER_LOWER, BETTER_HIGHER, BETTER_NEITHER };

struct metric {
    const char *path; /* dotted, within the summary or within one of its groups */
    const char *help;
    enum metric_unit unit;
    enum direction better;
};

#endif
