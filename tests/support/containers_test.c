#include "suite.h"

#include "support/memory.h"
#include "support/process.h"
#include "support/table.h"

#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

START_TEST(a_table_keeps_values_and_places_as_it_grows)
{
    static int values[1000];
    struct table table = {0};
    void **first = table_place(&table, "first", 5);
    for (size_t i = 0; i < LENGTH(values); i++)
        *table_place(&table, &i, sizeof i) = &values[i];

    for (size_t i = 0; i < LENGTH(values); i++)
        ck_assert_ptr_eq(table_find(&table, &i, sizeof i), &values[i]);
    ck_assert_ptr_eq(table_place(&table, "first", 5), first);
    ck_assert_ptr_null(table_find(&table, "other", 5));
    table_release(&table, NULL);
}
END_TEST

START_TEST(a_list_sorts_without_repeats)
{
    struct int_list list = {0};
    for (int i = 100; i > 0; i--)
        APPEND(list, i % 3);
    sort_unique(&list);
    ck_assert_uint_eq(list.count, 3);
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(list.items[i], i);
    free(list.items);
}
END_TEST

START_TEST(glib_out_of_memory_ends_the_program_as_ours_does)
{
    pid_t child = fork_dependant(SIGKILL);
    if (child == 0) {
        close(STDERR_FILENO);
        _exit(g_malloc_n(G_MAXSSIZE / 2, (gsize)getpid() + 4) == NULL);
    }
    ck_assert_int_eq(WEXITSTATUS(wait_for_child(child)), 3);
}
END_TEST

SUITE(glib_out_of_memory_ends_the_program_as_ours_does, a_table_keeps_values_and_places_as_it_grows,
      a_list_sorts_without_repeats)
