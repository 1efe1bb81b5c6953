#include "suite.h"

#include "scratch_file.h"
#include "support/memory.h"
#include "support/text_file.h"

#include <stdlib.h>

static void assert_reads_as(const char *bytes, size_t size, const char *text)
{
    struct podsim_error err;
    struct short_text path = scratch_bytes(bytes, size);
    struct text_file *file = text_open(path.text, &err);
    ck_assert_msg(file, "%s", err.message);
    ck_assert_msg(strcmp(text_ahead(file), text) == 0, "%.99s", text_ahead(file));
    ck_assert(text_close(file));
}

#define READS_AS(bytes, text) assert_reads_as(bytes, sizeof(bytes) - 1, text)

START_TEST(every_encoding_comes_out_as_utf8)
{
    READS_AS("\xef\xbb\xbfx\xc3\xa9", "xé");
    READS_AS("x\xe9", "xé");
    READS_AS("\xff\xfex\0\xe9\0", "xé");
    READS_AS("\0x\0\xe9", "xé");
    READS_AS("\xfe\xff\xd8\x3d\xde\x00", "😀");
}
END_TEST

/* Detectors that weigh the frequencies of letters take the first for Latin-1. */
START_TEST(valid_utf8_is_never_taken_for_another_encoding)
{
    READS_AS("the start of the month and the end of the year at the café",
             "the start of the month and the end of the year at the café");
    READS_AS("a\0bcé", "abcé");
    READS_AS("\xef\xbb\xbfx\xe9,", "x\\xE9,");
}
END_TEST

/* The letter comes before, across and after the end of the second chunk. */
START_TEST(a_late_letter_settles_the_encoding)
{
    static const char *const letters[] = {"é", "\xe9"};
    for (int before = (2 << 16) - 12; before < (2 << 16) + 2; before++) {
        char *expected = format_text("%*sé.", before, "");
        for (size_t i = 0; i < LENGTH(letters); i++) {
            char *bytes = format_text("%*s%s.", before, "", letters[i]);
            assert_reads_as(bytes, strlen(bytes), expected);
            free(bytes);
        }
        free(expected);
    }
}
END_TEST

START_TEST(every_line_end_comes_out_as_a_newline)
{
    READS_AS("a\r\nb\rc\n\r\rd", "a\nb\nc\n\n\nd");
}
END_TEST

START_TEST(nuls_and_colour_codes_are_dropped)
{
    READS_AS("ab\0\x1b[1;32mgreen\x1b[0m\n", "abgreen\n");
}
END_TEST

/* Lines of five bytes fall across the ends of chunks in every way. */
START_TEST(a_file_longer_than_the_window_arrives_whole)
{
    enum { LINES = TEXT_MAX_LINE };
    static const char line[] = {'\xe2', '\x82', '\xac', '\r', '\n'};
    char *bytes = allocate(LINES, sizeof line);
    for (size_t i = 0; i < LINES; i++)
        memcpy(bytes + i * sizeof line, line, sizeof line);
    struct short_text path = scratch_bytes(bytes, LINES * sizeof line);
    free(bytes);

    struct text_file *file = text_open(path.text, NULL);
    while (strncmp(text_ahead(file), "€\n", strlen("€\n")) == 0)
        text_skip(file, strlen("€\n"));
    ck_assert_str_eq(text_ahead(file), "");
    ck_assert_int_eq(text_line(file), LINES + 1);
    ck_assert(text_close(file));
}
END_TEST

START_TEST(the_first_failure_ends_the_reading)
{
    struct podsim_error err;
    struct short_text path = scratch_file("a\nb\n");
    struct text_file *file = text_open(path.text, &err);
    text_fail(file, 2, "first");
    text_fail(file, 3, "second");
    ck_assert_str_eq(text_ahead(file), "");
    ck_assert(!text_close(file));
    assert_contains(err.message, ":2: first");
}
END_TEST

START_TEST(what_is_not_text_is_named)
{
    struct podsim_error err;
    ck_assert(!text_open(scratch_file("PK\3\4").text, &err));
    assert_contains(err.message, "save it as CSV");
    ck_assert(!text_open(scratch_file("\x1f\x8b\x08").text, &err));
    assert_contains(err.message, "cut short");
    ck_assert(!text_open(TESTS_DIR, &err));
    assert_contains(err.message, "is a directory");
}
END_TEST

SUITE(every_encoding_comes_out_as_utf8, valid_utf8_is_never_taken_for_another_encoding,
      a_late_letter_settles_the_encoding, every_line_end_comes_out_as_a_newline,
      nuls_and_colour_codes_are_dropped, a_file_longer_than_the_window_arrives_whole,
      the_first_failure_ends_the_reading, what_is_not_text_is_named)
