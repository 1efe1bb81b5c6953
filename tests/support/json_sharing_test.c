#include "suite.h"

#include "support/json_sharing.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

static const char document[] =
    " {\"seed\": 12, \"none\": [ ], \"jobs\" : [{\"step\": [{\"a\": 1, \"b\": 2}, \"é\"]}, 7.5,\n"
    "{\"step\":[{\"a\":1,\"b\":2},\"é\"]}, {\"step\": [{\"b\": 2, \"a\": 1}, \"é\"]}], \"z\": "
    "true}\r\n";

static json_t *step_of(const json_t *json, size_t job)
{
    return json_object_get(json_array_get(json_object_get(json, "jobs"), job), "step");
}

START_TEST(like_values_are_one_unless_their_keys_are_in_another_order)
{
    json_auto_t *json = json_parse_sharing(document, "step");
    ck_assert_ptr_nonnull(step_of(json, 0));
    ck_assert_ptr_eq(step_of(json, 0), step_of(json, 2));
    ck_assert_ptr_ne(json_array_get(step_of(json, 0), 0), json_array_get(step_of(json, 3), 0));
    ck_assert_ptr_eq(json_array_get(step_of(json, 0), 1), json_array_get(step_of(json, 3), 1));
}
END_TEST

static void assert_read_as_by_jansson(const char *text)
{
    json_auto_t *own = json_parse_sharing(text, "step");
    json_auto_t *plain = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    ck_assert_msg(own ? json_equal(own, plain) : !plain, "%s", text);
}

START_TEST(a_slip_at_any_place_is_read_as_jansson_reads_it)
{
    static const char *const slips[] = {"", ",", ":", "]", "}", "1", "\"seed\": 1,"};
    for (int at = 0; at < (int)strlen(document); at++) {
        for (size_t i = 0; i < 2 * LENGTH(slips); i++) {
            char *text = format_text("%.*s%s%s", at, document, slips[i / 2], document + at + i % 2);
            assert_read_as_by_jansson(text);
            free(text);
        }
    }
}
END_TEST

SUITE(like_values_are_one_unless_their_keys_are_in_another_order,
      a_slip_at_any_place_is_read_as_jansson_reads_it)
