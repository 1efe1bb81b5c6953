#include "suite.h"

#include "support/document.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A literal and its length, NULs included. */
#define BYTES(literal) (literal), sizeof(literal) - 1

static void reads_as(const char *bytes, size_t length, const char *first_item)
{
    struct podsim_error err;
    json_t *json = document_parse(bytes, length, "a.json", &err);
    ck_assert_msg(json, "%s", err.message);
    ck_assert_str_eq(json_string_value(json_array_get(json, 0)), first_item);
    json_decref(json);
}

static void refuses(const char *bytes, size_t length, const char *saying)
{
    struct podsim_error err;
    ck_assert_ptr_null(document_parse(bytes, length, "a.json", &err));
    ck_assert_int_eq(err.status, PODSIM_INVALID);
    assert_contains(err.message, saying);
}

static void refuses_file(const char *path, const char *saying)
{
    struct podsim_error err;
    ck_assert_ptr_null(document_load(path, &err));
    ck_assert_int_eq(err.status, PODSIM_INVALID);
    assert_contains(err.message, path);
    assert_contains(err.message, saying);
}

/* Takes `json`. */
static void writes(json_t *json, const char *expected)
{
    char text[512] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    document_write(json, stream);
    fclose(stream);
    json_decref(json);
    ck_assert_str_eq(text, expected);

    json_t *again = document_parse(text, strlen(text), "again", NULL);
    ck_assert_ptr_nonnull(again);
    json_decref(again);
}

START_TEST(every_unicode_encoding_of_windows_reads_the_same)
{
    reads_as(BYTES("\xef\xbb\xbf[\"µ\"]\r\n"), "µ");
    reads_as(BYTES("\xff\xfe[\0\"\0\xb5\0\"\0]\0"), "µ");
    reads_as(BYTES("[\0\"\0\xb5\0\"\0]\0"), "µ");
    reads_as(BYTES("\xfe\xff\0[\0\"\xd8\x3d\xde\x00\0\"\0]"), "\U0001f600");
}
END_TEST

START_TEST(what_is_not_text_is_named)
{
    refuses(BYTES(""), "a.json: is empty");
    refuses(BYTES("\xef\xbb\xbf \r\n"), "a.json: is empty");
    refuses(BYTES("[\n\"1\xb5s\"]"), "a.json:2:3: this is not UTF-8");
    refuses(BYTES("[1]\0[2]"), "a.json:1:4: found a NUL");
    refuses(BYTES("[\"\\u0000\"]"), "cannot hold");
    refuses(BYTES("[\0\"\0\x3d\xd8\"\0]\0"), "not UTF-8");
}
END_TEST

START_TEST(habits_from_other_languages_are_named)
{
    refuses(BYTES("{\n  // why\n}"), "a.json:2:3: JSON has no comments");
    refuses(BYTES("{\"a\": 1 /* why */}"), "no comments");
    refuses(BYTES("{} # why"), "no comments");
    refuses(BYTES("```json\n{}\n```"), "code fence");
    refuses(BYTES("[1, 2,\n]"), "a.json:2:1: JSON has no trailing commas");
    refuses(BYTES("{\"a\": 1,}"), "no trailing commas");
    refuses(BYTES("{'a': 1}"), "double quotes");
    refuses(BYTES("{“a”: 1}"), "double quotes");
    refuses(BYTES("[\"C:\\models\"]"), "backslash");
}
END_TEST

START_TEST(slips_of_the_hand_get_their_likely_fix)
{
    refuses(BYTES("{\"a\": 1\n \"b\": 2}"), "a.json:2:4: a comma is missing");
    refuses(BYTES("[{} {}]"), "a.json:1:5: a comma is missing");
    refuses(BYTES("{\"a\": 1h}"), "need double quotes");
    refuses(BYTES("{\"a\": 25%}"), "need double quotes");
    refuses(BYTES("{\"a\": fifo}"), "need double quotes");
    refuses(BYTES("{a: 1}"), "need double quotes");
    refuses(BYTES("{\"a\": \"1h, \"b\": 2}"), "a double quote is missing");
    refuses(BYTES("{\"a\": \"1h\n}"), "a closing quote is missing");
    refuses(BYTES("{\"a\": \"1h\r\n}"), "a closing quote is missing");
    refuses(BYTES("[{\"a\": 1 {}]"), "or a } and a comma");
    refuses(BYTES("[true false]"), "a comma is missing");
    refuses(BYTES("[True]"), "small letters");
    refuses(BYTES("[NULL]"), "small letters");
    refuses(BYTES("\npod:\n  device: v5p"), "a.json:2:3: this is not JSON");
    refuses(BYTES("[1}"), "']' expected");
}
END_TEST

START_TEST(other_mistakes_give_their_place)
{
    refuses(BYTES("{\"pod\": {\n\n\"device\": }"), "a.json:3:11: ");
    refuses(BYTES("{\"a\": 1, \"a\": 2}"), "duplicate");
    refuses(BYTES("{\"a\": [1"), "closing bracket");
}
END_TEST

START_TEST(nesting_is_limited_outside_strings)
{
    char text[2 * DOCUMENT_MAX_DEPTH];
    memset(text, '[', DOCUMENT_MAX_DEPTH);
    memset(text + DOCUMENT_MAX_DEPTH, ']', DOCUMENT_MAX_DEPTH);
    json_t *json = document_parse(text, sizeof text, "a.json", NULL);
    ck_assert_ptr_nonnull(json);
    json_decref(json);

    text[DOCUMENT_MAX_DEPTH] = '[';
    refuses(text, sizeof text, "too deep");
    reads_as(BYTES("[\"\\\"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[\"]"),
             "\"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[");
}
END_TEST

START_TEST(only_a_regular_file_of_sane_size_is_read)
{
    char path[] = "/tmp/podsim-document-XXXXXX";
    int file = mkstemp(path);
    ck_assert_int_eq(ftruncate(file, DOCUMENT_MAX_BYTES + 1), 0);
    close(file);
    refuses_file(path, "too large");
    unlink(path);
    refuses_file(path, "No such file");

    ck_assert_int_eq(mkfifo(path, 0600), 0);
    refuses_file(path, "pipe");
    unlink(path);
    refuses_file("/dev/zero", "device");
    refuses_file(TESTS_DIR, "directory");
}
END_TEST

START_TEST(a_few_plain_values_share_a_line)
{
    writes(json_pack("{s:[i,i], s:{s:b, s:n}, s:[{}]}", "z", 4, 8, "a", "b", 1, "c", "list"),
           "{\n"
           "  \"z\": [4, 8],\n"
           "  \"a\": {\"b\": true, \"c\": null},\n"
           "  \"list\": [\n"
           "    {}\n"
           "  ]\n"
           "}\n");
}
END_TEST

START_TEST(reals_are_short_and_always_valid)
{
    writes(json_pack("[f,f,f,o]", 0.1, 5400.0, 1e19, json_finite(NAN)),
           "[0.1, 5400, 1e+19, null]\n");
}
END_TEST

START_TEST(text_is_escaped_and_mended)
{
    writes(json_string_nocheck("\"\\\n\x01µ\xff"), "\"\\\"\\\\\\n\\u0001µ\\ufffd\"\n");
}
END_TEST

START_TEST(an_escape_is_found_wherever_it_stands_in_a_long_text)
{
    static const char *const pairs[][2] = {
        {"\"", "\\\""}, {"\\", "\\\\"}, {"\x1f", "\\u001f"}, {"\xff", "\\ufffd"}, {"µ", "µ"}};
    static const char plain[] = "plain text, ~ and !#[]";
    for (size_t i = 0; i < LENGTH(pairs); i++) {
        for (int at = 0; at < (int)sizeof plain; at++) {
            char text[64];
            char expected[64];
            snprintf(text, sizeof text, "%.*s%s%s", at, plain, pairs[i][0], plain + at);
            snprintf(expected, sizeof expected, "\"%.*s%s%s\"\n", at, plain, pairs[i][1],
                     plain + at);
            writes(json_string_nocheck(text), expected);
        }
    }
}
END_TEST

SUITE(every_unicode_encoding_of_windows_reads_the_same, what_is_not_text_is_named,
      slips_of_the_hand_get_their_likely_fix, habits_from_other_languages_are_named,
      other_mistakes_give_their_place, nesting_is_limited_outside_strings,
      only_a_regular_file_of_sane_size_is_read, a_few_plain_values_share_a_line,
      reals_are_short_and_always_valid, text_is_escaped_and_mended,
      an_escape_is_found_wherever_it_stands_in_a_long_text)
