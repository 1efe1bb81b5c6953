/* Seeded workloads, against textbook schedulers that count chips second by second. */
#include "workload.h"

enum { TASKS = 50, POD = 16, LONGEST_S = 20, HORIZON_S = 4 * TASKS * LONGEST_S, SEEDS = 100 };

static void draw_counts(uint64_t seed, bool exact, struct task *tasks)
{
    for (int i = 0, now_s = 0; i < TASKS; i++, now_s += draw(&seed, 0, 5)) {
        int most = draw(&seed, 0, 1) ? POD : 4;
        tasks[i] = (struct task){.submit_s = now_s, .run_s = draw(&seed, 1, LONGEST_S)};
        tasks[i].request = any_chips(draw(&seed, 1, most));
        tasks[i].estimate_s = tasks[i].run_s + (exact ? 0 : draw(&seed, 0, LONGEST_S));
    }
}

/* The chips expected to be free at `when_s`, going by the tasks that run now. */
static int free_at(const struct task *tasks, const int *starts, int now_s, int when_s)
{
    int chips = POD;
    for (int i = 0; i < TASKS; i++)
        if (starts[i] != NEVER && starts[i] + tasks[i].run_s > now_s &&
            starts[i] + tasks[i].estimate_s > when_s)
            chips -= tasks[i].request.chips;
    return chips;
}

/* One pass of EASY, as Mu'alem and Feitelson give it: a shadow time, and extra chips. */
static void easy_pass(const struct task *tasks, int *starts, int now_s)
{
    int shadow_s = NEVER;
    int extra = 0;
    for (int i = 0; i < TASKS && tasks[i].submit_s <= now_s; i++) {
        int chips = tasks[i].request.chips;
        if (starts[i] != NEVER)
            continue;
        bool fits = chips <= free_at(tasks, starts, now_s, now_s);
        if (fits && (shadow_s == NEVER || now_s + tasks[i].estimate_s <= shadow_s)) {
            starts[i] = now_s;
        } else if (fits && chips <= extra) {
            starts[i] = now_s;
            extra -= chips;
        } else if (shadow_s == NEVER) {
            shadow_s = now_s;
            while ((extra = free_at(tasks, starts, now_s, shadow_s) - chips) < 0)
                shadow_s++;
        }
    }
}

static void textbook_easy(const struct task *tasks, int *starts)
{
    for (int i = 0; i < TASKS; i++)
        starts[i] = NEVER;
    for (int now_s = 0; now_s < HORIZON_S; now_s++)
        easy_pass(tasks, starts, now_s);
}

/* With exact estimates, each task keeps the earliest slot that it finds on arrival. */
static void textbook_conservative(const struct task *tasks, int *starts)
{
    int used[HORIZON_S] = {0};
    for (int i = 0; i < TASKS; i++) {
        starts[i] = tasks[i].submit_s;
        for (int at_s = starts[i]; at_s < starts[i] + tasks[i].run_s; at_s++)
            if (used[at_s] + tasks[i].request.chips > POD)
                starts[i] = at_s + 1;
        for (int at_s = starts[i]; at_s < starts[i] + tasks[i].run_s; at_s++)
            used[at_s] += tasks[i].request.chips;
    }
}

static void book(int *used, const struct task *task, int from_s, int start_s)
{
    for (int at_s = from_s; at_s < start_s + task->estimate_s; at_s++)
        used[at_s] += task->request.chips;
}

/* It looks at the first task that must wait, and `depth` more. Priorities are 1 and 0. */
static void conservative_pass(const struct task *tasks, int *starts, int now_s, int depth)
{
    int used[2 * HORIZON_S] = {0};
    for (int i = 0; i < TASKS; i++)
        if (starts[i] != NEVER && starts[i] + tasks[i].run_s > now_s)
            book(used, &tasks[i], now_s, starts[i]);
    for (int turn = 0, seen = 0; turn < 2 * TASKS && seen <= depth; turn++) {
        int i = turn % TASKS;
        if (starts[i] != NEVER || tasks[i].submit_s > now_s || tasks[i].priority != (turn < TASKS))
            continue;
        int start_s = now_s;
        for (int at_s = now_s; at_s < start_s + tasks[i].estimate_s; at_s++)
            if (used[at_s] + tasks[i].request.chips > POD)
                start_s = at_s + 1;
        book(used, &tasks[i], start_s, start_s);
        starts[i] = start_s == now_s ? now_s : NEVER;
        seen += seen > 0 || start_s > now_s;
    }
}

static bool has_event(const struct task *tasks, const int *starts, int now_s)
{
    for (int i = 0; i < TASKS; i++)
        if (tasks[i].submit_s == now_s ||
            (starts[i] != NEVER && starts[i] + tasks[i].run_s == now_s))
            return true;
    return false;
}

/* When tasks end early, all that wait are booked afresh, however far off. */
static void conservative_to_depth(const struct task *tasks, int *starts, int depth)
{
    for (int i = 0; i < TASKS; i++)
        starts[i] = NEVER;
    for (int now_s = 0; now_s < HORIZON_S; now_s++)
        if (has_event(tasks, starts, now_s))
            conservative_pass(tasks, starts, now_s, depth);
}

static void conservative_afresh(const struct task *tasks, int *starts)
{
    conservative_to_depth(tasks, starts, TASKS);
}

/* The chips, a bit for each, of the lowest run on the chain that stays free; 0 if there is none. */
static unsigned lowest_run(const unsigned *used, const struct task *task, int start_s)
{
    unsigned taken = 0;
    for (int at_s = start_s; at_s < start_s + task->estimate_s; at_s++)
        taken |= used[at_s];
    unsigned run = (1U << task->request.shape.size[0]) - 1;
    while (run < 1U << POD && run & taken)
        run <<= 1;
    return run < 1U << POD ? run : 0;
}

static void book_run(unsigned *used, unsigned run, int from_s, int to_s)
{
    for (int at_s = from_s; at_s < to_s; at_s++)
        used[at_s] |= run;
}

/* Slices book their very chips. */
static void conservative_slice_pass(const struct task *tasks, int *starts, unsigned *runs,
                                    int now_s)
{
    unsigned used[2 * HORIZON_S] = {0};
    for (int i = 0; i < TASKS; i++)
        if (starts[i] != NEVER && starts[i] + tasks[i].run_s > now_s)
            book_run(used, runs[i], now_s, starts[i] + tasks[i].estimate_s);
    for (int i = 0; i < TASKS && tasks[i].submit_s <= now_s; i++) {
        if (starts[i] != NEVER)
            continue;
        int start_s = now_s;
        while (!(runs[i] = lowest_run(used, &tasks[i], start_s)))
            start_s++;
        book_run(used, runs[i], start_s, start_s + tasks[i].estimate_s);
        starts[i] = start_s == now_s ? now_s : NEVER;
    }
}

static void require_starts(struct podsim_scheduler_settings settings, struct task *tasks,
                           const int *starts, int seed)
{
    struct rig rig = {0};
    open_chain(&rig, POD);
    play(&rig, settings, tasks, TASKS, NULL, NULL);
    for (int i = 0; i < TASKS; i++)
        require(tasks[i].start_s == starts[i], "seed %d: task %d starts at %d, not %d", seed, i,
                tasks[i].start_s, starts[i]);
    rig_close(&rig);
}

static void compare(const char *policy, void (*textbook)(const struct task *, int *), bool exact)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        struct task tasks[TASKS];
        int starts[TASKS];
        draw_counts(seed, exact, tasks);
        textbook(tasks, starts);
        /* Asking for memory comes to the same. */
        for (int i = 0; seed % 2 == 1 && i < TASKS; i += 2)
            tasks[i].request = memory((uint64_t)tasks[i].request.chips * CHIP_BYTES);
        require_starts(policy_named(policy), tasks, starts, seed);
    }
}

START_TEST(easy_matches_the_textbook)
{
    compare("easy", textbook_easy, true);
    compare("easy", textbook_easy, false);
}
END_TEST

START_TEST(conservative_matches_the_textbook)
{
    compare("conservative", textbook_conservative, true);
    compare("conservative", conservative_afresh, false);
}
END_TEST

START_TEST(conservative_books_slices_as_a_search_of_every_second_does)
{
    for (int seed = 0; seed < SEEDS / 2; seed++) {
        struct task tasks[TASKS];
        int starts[TASKS];
        unsigned runs[TASKS];
        draw_counts(seed, seed % 2, tasks);
        for (int i = 0; i < TASKS; i++) {
            tasks[i].request = slices(1, 1 + tasks[i].request.chips / 2, 1, 1);
            starts[i] = NEVER;
        }
        for (int now_s = 0; now_s < HORIZON_S; now_s++)
            if (has_event(tasks, starts, now_s))
                conservative_slice_pass(tasks, starts, runs, now_s);
        require_starts(policy_named("conservative"), tasks, starts, seed);
    }
}
END_TEST

START_TEST(conservative_keeps_to_its_depth_while_jobs_jump_the_queue)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        struct task tasks[TASKS];
        int starts[TASKS];
        draw_counts(seed, false, tasks);
        for (int i = 0; i < TASKS; i++)
            tasks[i].priority = i % 3 == 0;
        struct podsim_scheduler_settings settings = policy_named("conservative");
        settings.backfill_depth = seed % 10;
        conservative_to_depth(tasks, starts, settings.backfill_depth);
        require_starts(settings, tasks, starts, seed);
    }
}
END_TEST

static struct podsim_request random_request(uint64_t *seed, const int *named)
{
    struct podsim_request request = slices(1, 1, 1, 1);
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        request.shape.size[axis] = 1 << draw(seed, 0, 2);
    switch (draw(seed, 0, 5)) {
    case 0:
        return any_chips(draw(seed, 1, 40));
    case 1:
        return memory(draw(seed, 1, 40 * CHIP_BYTES));
    case 2:
        return memory(draw(seed, 1, 2 * CHIP_BYTES));
    case 3:
        return these(named, draw(seed, 1, 3));
    default:
        return request;
    }
}

static void draw_shapes(uint64_t seed, struct rig *rig, struct task *tasks)
{
    static const int named[] = {21, 3, 42};
    rig->fleet.sharing = draw(&seed, 0, 1);
    for (int pods = draw(&seed, 1, 2); pods > 0; pods--)
        rig_add(rig, draw(&seed, MESH, OPTICAL), box(4, 4, 4))->host = box(2, 2, 1);
    rig_open(rig, draw(&seed, FIRST_FIT, BEST_FIT));
    for (int i = 0, now_s = 0; i < TASKS; i++, now_s += draw(&seed, 0, 2)) {
        tasks[i] = (struct task){.submit_s = now_s, .request = random_request(&seed, named)};
        tasks[i].run_s = draw(&seed, 1, LONGEST_S);
        tasks[i].estimate_s = tasks[i].run_s + draw(&seed, 0, 5);
    }
}

struct promises {
    const struct task *tasks;
    int by_s[TASKS]; /* 0 until the task is the head */
};

/* When the head would find room if nothing behind it had started in this round. */
static void note_shadow_time(const struct podsim_scheduler *scheduler, void *context)
{
    const struct podsim_job *head = podsim_queue_next(scheduler, NULL);
    struct promises *shadow_times = context;
    int *by_s =
        head ? &shadow_times->by_s[(struct task *)head->context - shadow_times->tasks] : NULL;
    if (!by_s || *by_s > 0)
        return;
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(scheduler, &count);
    double now_s = podsim_scheduler_now(scheduler);
    for (bool room = false; !room;) {
        *by_s = *by_s > 0 ? *by_s + 1 : (int)now_s + 1;
        struct podsim_space *then = podsim_space_clone(podsim_scheduler_space(scheduler), NULL);
        for (int i = 0; i < count; i++) {
            const struct podsim_job *job = running[i];
            if (job->start_s + job->estimate_s <= *by_s ||
                (job->start_s == now_s && job->arrival > head->arrival))
                podsim_space_give_back(then, &job->allocation);
        }
        room = podsim_space_has_room(then, head->request);
        podsim_space_destroy(then);
    }
}

START_TEST(backfill_never_delays_the_head_whatever_the_shapes)
{
    for (int seed = 0; seed < 2 * SEEDS; seed++) {
        struct rig rig = {0};
        struct task tasks[TASKS];
        struct promises shadow_times = {.tasks = tasks};
        draw_shapes(seed, &rig, tasks);
        play(&rig, policy_named(seed % 2 ? "easy" : "conservative"), tasks, TASKS, note_shadow_time,
             &shadow_times);
        for (int i = 0; i < TASKS; i++)
            require(shadow_times.by_s[i] == 0 || tasks[i].start_s <= shadow_times.by_s[i],
                    "seed %d: task %d starts at %d, after %d", seed, i, tasks[i].start_s,
                    shadow_times.by_s[i]);
        rig_close(&rig);
    }
}
END_TEST

static bool is_served_first(const struct podsim_scheduler *scheduler, const struct podsim_job *a,
                            const struct podsim_job *b)
{
    struct podsim_usage first = podsim_scheduler_usage(scheduler, a->user);
    struct podsim_usage second = podsim_scheduler_usage(scheduler, b->user);
    if (a->priority != b->priority)
        return a->priority > b->priority;
    if (first.chip_s != second.chip_s)
        return first.chip_s < second.chip_s;
    return first.chips != second.chips ? first.chips < second.chips : a->arrival < b->arrival;
}

/* fair_share by its definition: it compares every queued job. */
static bool compare_all_users(struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    for (const struct podsim_job *best; (best = podsim_queue_next(scheduler, NULL));) {
        for (const struct podsim_job *job = best; job; job = podsim_queue_next(scheduler, job))
            best = is_served_first(scheduler, job, best) ? job : best;
        if (!podsim_scheduler_try(scheduler, best, err))
            return false;
        if (best->allocation.count == 0)
            break;
    }
    return true;
}

START_TEST(fair_share_matches_its_definition_however_fast_usage_fades)
{
    static const struct podsim_policy defined = {"defined", .schedule = compare_all_users};
    const double half_lives_s[] = {0.2, 3, 100, 1e9};
    for (int round = 0; round < SEEDS; round++) {
        uint64_t seed = round;
        struct task tasks[2][TASKS];
        draw_counts(seed, true, tasks[0]);
        for (int i = 0; i < TASKS; i++) {
            tasks[0][i].user = draw(&seed, 0, 11);
            tasks[0][i].priority = draw(&seed, 0, 5) == 0;
            tasks[1][i] = tasks[0][i];
        }
        struct podsim_scheduler_settings settings = policy_named("fair_share");
        settings.half_life_s = half_lives_s[round % 4];
        settings.preemption = round % 3 == 0;
        for (int side = 0; side < 2; side++, settings.policy = &defined) {
            struct rig rig = {0};
            open_chain(&rig, POD);
            play(&rig, settings, tasks[side], TASKS, NULL, NULL);
            rig_close(&rig);
        }
        for (int i = 0; i < TASKS; i++)
            require(tasks[0][i].start_s == tasks[1][i].start_s, "seed %d: task %d", round, i);
    }
}
END_TEST

START_TEST(every_policy_finishes_every_job_under_preemption)
{
    for (int round = 0; round < SEEDS; round++) {
        uint64_t seed = round;
        struct rig rig = {0};
        struct task tasks[TASKS];
        draw_shapes(seed, &rig, tasks);
        for (int i = 0; i < TASKS; i++) {
            tasks[i].priority = draw(&seed, 0, 2);
            tasks[i].user = draw(&seed, 0, 3);
            tasks[i].estimate_s = draw(&seed, 1, LONGEST_S);
        }
        struct podsim_scheduler_settings settings = policy_named(podsim_policy_at(round % 5)->name);
        settings.preemption = true;
        play(&rig, settings, tasks, TASKS, NULL, NULL);
        for (int i = 0; i < TASKS; i++)
            require(!tasks[i].job && (tasks[i].priority < 2 || tasks[i].evictions == 0),
                    "seed %d: task %d", round, i);
        ck_assert_int_eq(podsim_space_free_chips(rig.space), 64 * rig.fleet.pod_count);
        rig_close(&rig);
    }
}
END_TEST

SUITE(easy_matches_the_textbook, conservative_matches_the_textbook,
      conservative_books_slices_as_a_search_of_every_second_does,
      conservative_keeps_to_its_depth_while_jobs_jump_the_queue,
      backfill_never_delays_the_head_whatever_the_shapes,
      fair_share_matches_its_definition_however_fast_usage_fades,
      every_policy_finishes_every_job_under_preemption)
