#include "cli/common/progress.h"

#include "runtime/clock.h"
#include "support/quantity.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double first_delay_s = 0.5;
static const double period_s = 0.1;
static const char wipe_line[] = "\r\033[K";

static double wall_clock_s(void)
{
    return podsim_clock_s(CLOCK_MONOTONIC_COARSE);
}

struct progress progress_start(double until_s)
{
    const char *terminal = getenv("TERM");
    bool wanted = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    double now_s = wall_clock_s();
    return (struct progress){until_s, wanted ? now_s + first_delay_s : INFINITY,
                             .started_s = now_s};
}

static bool begin_drawing(struct progress *progress)
{
    if (isinf(progress->due_s) || wall_clock_s() < progress->due_s)
        return false;
    progress->due_s = wall_clock_s() + period_s;
    progress->showing = true;
    return true;
}

void progress_update(struct progress *progress, double time_s, size_t submitted, size_t ended)
{
    if (!begin_drawing(progress))
        return;
    struct short_text share = {0};
    if (isfinite(progress->until_s) && progress->until_s > 0)
        share = show_format(" (%.0f%%)", floor(100 * time_s / progress->until_s));
    fprintf(stderr, "%sSimulated %s%s; %s of %s jobs have ended", wipe_line, show_time(time_s).text,
            share.text, show_count((double)ended).text, show_count((double)submitted).text);
}

void progress_count(struct progress *progress, const struct study *study)
{
    enum { CELLS = 20 };
    if (study->wanted == 0 || !begin_drawing(progress))
        return;
    char bar[CELLS * sizeof "█"] = "";
    char *end = bar;
    for (size_t cell = 0; cell < CELLS; cell++)
        end = stpcpy(end, cell < CELLS * study->ended / study->wanted ? "█" : "░");
    struct short_text failed = {0};
    struct short_text left = {0};
    if (study->failed > 0)
        failed = show_format(", %s failed", show_count((double)study->failed).text);
    if (study->ended > study->reused && study->ended < study->wanted) {
        double each_s =
            (wall_clock_s() - progress->started_s) / (double)(study->ended - study->reused);
        left = show_format(", %s left",
                           show_time(ceil(each_s * (double)(study->wanted - study->ended))).text);
    }
    fprintf(stderr, "%s%s %s of %s runs%s%s", wipe_line, bar, show_count((double)study->ended).text,
            show_count((double)study->wanted).text, failed.text, left.text);
}

void progress_end(struct progress *progress)
{
    if (progress->showing)
        fputs(wipe_line, stderr);
    progress->showing = false;
}
