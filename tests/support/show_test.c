#include "suite.h"

#include "support/quantity.h"
#include "support/table.h"

#include <math.h>
#include <stdlib.h>

/* ck_assert_str_eq would keep a pointer into a temporary. */
static void is(struct short_text shown, const char *expected)
{
    ck_assert_str_eq(shown.text, expected);
}

START_TEST(quantities_have_three_digits_and_a_unit)
{
    is(show_quantity(0x1p30, QUANTITY_SIZE), "1 GiB");
    is(show_quantity(1000, QUANTITY_SIZE), "1000 B");
    is(show_quantity(45e9, QUANTITY_RATE), "45 GB/s");
    is(show_quantity(275e12, QUANTITY_FLOP_RATE), "275 TFLOP/s");
    is(show_quantity(1234, QUANTITY_POWER), "1.23 kW");
    is(show_quantity(0.975, QUANTITY_FRACTION), "97.5%");
    is(show_quantity(NAN, QUANTITY_RATE), "-");
}
END_TEST

START_TEST(long_times_have_two_units)
{
    is(show_time(0), "0 s");
    is(show_time(1e-6), "1 µs");
    is(show_time(-0.04178), "-41.8 ms");
    is(show_time(90), "1 min 30 s");
    is(show_time(9000), "2 h 30 min");
    is(show_time(7 * 86400), "7 d");
    is(show_time(400 * 86400), "1 y 35 d");
}
END_TEST

START_TEST(rounding_carries_into_the_next_unit)
{
    is(show_time(0.9997), "1 s");
    is(show_time(59.97), "1 min");
    is(show_time(3599.7), "1 h");
    is(show_time(86399), "1 d");
    is(show_quantity(0x1p30 - 1, QUANTITY_SIZE), "1 GiB");
}
END_TEST

START_TEST(nearly_all_is_not_shown_as_all)
{
    is(show_quantity(1, QUANTITY_FRACTION), "100%");
    is(show_quantity(0.999999, QUANTITY_FRACTION), "99.99%");
    is(show_quantity(1e-9, QUANTITY_FRACTION), "<0.001%");
    is(show_quantity(0, QUANTITY_FRACTION), "0%");
}
END_TEST

START_TEST(counts_have_separators)
{
    is(show_count(0), "0");
    is(show_count(999.6), "1,000");
    is(show_count(-262144), "-262,144");
}
END_TEST

START_TEST(exact_numbers_are_plain_where_they_can_be)
{
    is(show_exact(-0.0), "0");
    is(show_exact(5400), "5400");
    is(show_exact(1e18), "1000000000000000000");
    is(show_exact(99999999), "99999999");
    is(show_exact(100000000), "100000000");
    is(show_exact(0x1p50 + 0.75), "1125899906842624.7"); /* as near as .8 */
    is(show_exact(-223.6), "-223.6");
    is(show_exact(0.1 + 0.2), "0.30000000000000004");
    is(show_exact(1e-6), "0.000001");
    is(show_exact(1.5e-9), "1.5e-09");
    is(show_exact(1e300), "1e+300");
}
END_TEST

static int significant_digits(const char *text)
{
    text += strspn(text, "0.");
    return (int)strcspn(text, "e") - (strchr(text, '.') != NULL);
}

static bool is_exact_and_shortest(double value)
{
    struct short_text shown = show_exact(value);
    int digits = significant_digits(shown.text);
    bool could_be_shorter = value != floor(value) && digits > 1 &&
                            strtod(show_format("%.*g", digits - 1, value).text, NULL) == value;
    return strtod(shown.text, NULL) == value && !could_be_shorter;
}

START_TEST(exact_numbers_read_back_and_could_be_no_shorter)
{
    for (int exponent = -30; exponent <= 70; exponent++) {
        for (int i = 0; i < 500; i++) {
            /* Starts at the power of two itself, where the gaps on each side differ. */
            double value = ldexp(1 + (double)hash_mix(i) * 0x1p-64, exponent);
            if (!is_exact_and_shortest(value) || !is_exact_and_shortest(nextafter(value, 0)))
                ck_abort_msg("%a or the double before it", value);
        }
    }
}
END_TEST

SUITE(quantities_have_three_digits_and_a_unit, long_times_have_two_units,
      rounding_carries_into_the_next_unit, nearly_all_is_not_shown_as_all, counts_have_separators,
      exact_numbers_are_plain_where_they_can_be, exact_numbers_read_back_and_could_be_no_shorter)
