#include "suite.h"

#include "support/names.h"
#include "support/sanitize.h"

#include <glib.h>

static const char *const names[] = {"duration", "least_loaded", "v2", "v5e", "checkpoint", NULL};

/* Fills `text` with a three-byte character. */
static void fill_with_euros(char *text, size_t size)
{
    size_t used = 0;
    while (used + sizeof "€" <= size)
        used += g_unichar_to_utf8(0x20ac, text + used);
    text[used] = '\0';
}

START_TEST(names_ignore_case_and_separators)
{
    ck_assert(same_name("LeastLoaded", "least_loaded"));
    ck_assert(same_name("least-loaded_", "least_loaded"));
    ck_assert(!same_name("least", "least_loaded"));
    ck_assert_int_eq(find_name(names, "V5E"), 3);
    ck_assert_int_eq(find_name(names, ""), -1);
}
END_TEST

START_TEST(a_slip_or_an_abbreviation_finds_its_name)
{
    ck_assert_str_eq(nearest_name(names, "durration"), "duration");
    ck_assert_str_eq(nearest_name(names, "duartion"), "duration");
    ck_assert_str_eq(nearest_name(names, "check"), "checkpoint");
    ck_assert_str_eq(nearest_name(names, "v5"), "v5e");
    ck_assert_ptr_null(nearest_name(names, "v9"));
    ck_assert_ptr_null(nearest_name(names, "banana"));
}
END_TEST

START_TEST(an_unknown_name_gets_a_suggestion_or_the_whole_list)
{
    struct podsim_error err;
    int index = -1;
    ck_assert(!choose_name(names, "durration", "key", &index, &err));
    ck_assert_str_eq(err.message, "unknown key \"durration\"; did you mean \"duration\"?");
    ck_assert(!choose_name(names, "x", "key", &index, &err));
    assert_contains(err.message, "duration, least_loaded, v2, v5e or checkpoint");
    ck_assert_int_eq(index, -1);
}
END_TEST

START_TEST(places_nest_and_keep_the_status)
{
    struct podsim_error err;
    podsim_fail(&err, PODSIM_IO, "disk full");
    ck_assert(!fail_at(&err, "line %d", 3));
    fail_at(&err, "a.json");
    ck_assert_str_eq(err.message, "a.json: line 3: disk full");
    ck_assert_int_eq(err.status, PODSIM_IO);
}
END_TEST

START_TEST(an_echo_has_no_control_characters_or_broken_bytes)
{
    ck_assert_str_eq(sanitize("a\x1b[2J\nb\xe9µ\xc2\x9b").text, "a?[2J?b?µ?");
}
END_TEST

START_TEST(long_text_is_cut_between_characters)
{
    char text[3000];
    fill_with_euros(text, sizeof text);
    ck_assert_uint_lt(strlen(sanitize(text).text), 100);
    assert_contains(sanitize(text).text, "€...");
    ck_assert(g_utf8_validate(sanitize_path(text).text, -1, NULL));

    struct podsim_error err;
    podsim_fail(&err, PODSIM_INVALID, "%s", text);
    fail_at(&err, "ab");
    ck_assert(g_utf8_validate(err.message, -1, NULL));
}
END_TEST

START_TEST(overlong_forms_and_surrogates_are_not_utf8)
{
    ck_assert(g_utf8_validate("a\xc2\xb5\xe2\x82\xac\xf0\x9f\x98\x80", -1, NULL));
    ck_assert(!g_utf8_validate("\xc0\x80", -1, NULL));
    ck_assert(!g_utf8_validate("\xed\xa0\x80", -1, NULL));
    ck_assert(!g_utf8_validate("\xf4\x90\x80\x80", -1, NULL));
    ck_assert(!g_utf8_validate("\xe2\x82", -1, NULL));
}
END_TEST

SUITE(names_ignore_case_and_separators, a_slip_or_an_abbreviation_finds_its_name,
      an_unknown_name_gets_a_suggestion_or_the_whole_list, places_nest_and_keep_the_status,
      an_echo_has_no_control_characters_or_broken_bytes, long_text_is_cut_between_characters,
      overlong_forms_and_surrogates_are_not_utf8)
