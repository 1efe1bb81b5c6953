#include "sim/network/internal/fork_server.h"

#include "sim/engine/engine.h"
#include "suite.h"

#include <signal.h>
#include <stdlib.h>

static void do_nothing(void *context)
{
    (void)context;
}

static bool wait_a_second(struct byte_buffer *request, struct byte_buffer *answer,
                          struct podsim_error *err)
{
    (void)request;
    (void)err;
    engine_timer_set(engine_now() + 1, do_nothing, NULL);
    engine_run();
    double now_s = engine_now();
    PUT(answer, now_s);
    return true;
}

static bool refuse(struct byte_buffer *request, struct byte_buffer *answer,
                   struct podsim_error *err)
{
    (void)request;
    (void)answer;
    return podsim_fail(err, PODSIM_UNREACHABLE, "no way through");
}

static bool crash(struct byte_buffer *request, struct byte_buffer *answer, struct podsim_error *err)
{
    (void)request;
    (void)answer;
    (void)err;
    return raise(SIGKILL) == 0;
}

static void assert_clock_starts_at_zero(struct fork_server *fork_server)
{
    struct byte_buffer answer = {0};
    struct podsim_error err = {0};
    ck_assert(subsimulate(fork_server, wait_a_second, &(struct byte_buffer){0}, &answer, &err));
    double end_s = 0;
    TAKE(&answer, end_s);
    ck_assert_double_eq(end_s, 1);
    free(answer.bytes);
}

/* Also checks that the fork server still works. */
static struct podsim_error error_of(subsimulation *function)
{
    struct byte_buffer answer = {0};
    struct podsim_error err = {0};
    struct fork_server *fork_server = fork_server_create(&err);
    ck_assert(!subsimulate(fork_server, function, &(struct byte_buffer){0}, &answer, &err));
    assert_clock_starts_at_zero(fork_server);
    fork_server_destroy(fork_server);
    free(answer.bytes);
    return err;
}

START_TEST(every_subsimulation_has_a_fresh_clock)
{
    struct fork_server *fork_server = fork_server_create(NULL);
    assert_clock_starts_at_zero(fork_server);
    assert_clock_starts_at_zero(fork_server);
    fork_server_destroy(fork_server);
}
END_TEST

START_TEST(a_subsimulations_error_reaches_the_caller)
{
    struct podsim_error err = error_of(refuse);
    ck_assert_int_eq(err.status, PODSIM_UNREACHABLE);
    ck_assert_str_eq(err.message, "no way through");
}
END_TEST

START_TEST(a_crashing_subsimulation_is_an_error)
{
    struct podsim_error err = error_of(crash);
    ck_assert_int_eq(err.status, PODSIM_INTERNAL);
    assert_contains(err.message, "ended early");
}
END_TEST

SUITE(every_subsimulation_has_a_fresh_clock, a_subsimulations_error_reaches_the_caller,
      a_crashing_subsimulation_is_an_error)
