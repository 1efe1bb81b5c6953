#include "analysis/study/grid.h"

#include "suite.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

struct example {
    const char *text;
    const char *wanted;
};

START_TEST(lists_and_ranges_give_these_values)
{
    static const struct example examples[] = {
        {"a=fifo, easy", "fifo easy"},
        {"a=1..3,8", "1 2 3 8"},
        {"a=1..-1", "1 0 -1"},
        {"a=5..5", "5"},
        {"a=1..8:3", "1 4 7"},
        {"a=-0.2..0.3:0.1", "-0.2 -0.1 0 0.1 0.2 0.3"},
        {"a=1..1000:x10", "1 10 100 1000"},
        {"a=8..1:x2", "8 4 2 1"},
        {"a=0..2h", "0h 1h 2h"},
        {"a=30min..1h30m:0.5h", "30min 60min 90min"},
        {"a=512MiB..2GiB:x2", "512MiB 1024MiB 2048MiB"},
        {"a=10GB/s..30GB/s:10GB/s", "10GB/s 20GB/s 30GB/s"},
        {"a=70%..100%:15%", "70% 85% 100%"},
        {"a=../a.csv,2024/../b.csv,4x4", "../a.csv 2024/../b.csv 4x4"},
        {"jobs[\"a=b\"].on=[0,1],{\"x\":\"},\\\"\"},chip:(1,2)",
         "[0,1] {\"x\":\"},\\\"\"} chip:(1,2)"},
    };
    for (size_t i = 0; i < LENGTH(examples); i++) {
        struct grid grid = {0};
        struct podsim_error err = {0};
        ck_assert_msg(grid_add(&grid, examples[i].text, &err), "%s", err.message);
        GPtrArray *list = grid.variations.items[0].values;
        g_ptr_array_add(list, NULL);
        char *values = g_strjoinv(" ", (char **)list->pdata);
        ck_assert_str_eq(values, examples[i].wanted);
        free(values);
        grid_release(&grid);
    }
}
END_TEST

START_TEST(mistakes_are_named)
{
    static const struct example examples[] = {
        {"a=", "empty"},
        {"a=1,,2", "empty"},
        {"=1", "PATH=A,B,C"},
        {"a=1..", "neither a number"},
        {"a=2x2..4x4", "neither a number"},
        {"a=0.1..0.5", "needs a step"},
        {"a=10min..1h", "needs a step"},
        {"a=1h..2GB", "units of one kind"},
        {"a=1h..3h:1", "units of one kind"},
        {"a=1..8:0", "above zero"},
        {"a=0..8:x2", "ends above 0"},
        {"a=1..8:x1", "above 1"},
        {"a=0..1e300:1e-300", "over 10,000"},
    };
    for (size_t i = 0; i < LENGTH(examples); i++) {
        struct grid grid = {0};
        struct podsim_error err = {0};
        ck_assert_msg(!grid_add(&grid, examples[i].text, &err), "%s", examples[i].text);
        ck_assert_msg(strstr(err.message, examples[i].wanted), "%s", err.message);
        grid_release(&grid);
    }
}
END_TEST

SUITE(lists_and_ranges_give_these_values, mistakes_are_named)
