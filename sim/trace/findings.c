/* Why rows are skipped, and what is odd about those that are used. */
#include "sim/trace/reading.h"

const struct finding_words finding_words[FINDINGS] = {
    [SKIP_CELL_COUNT] = {"wrong_cell_count", "has too many cells or too few"},
    [SKIP_REPEATED_HEADER] = {"repeated_header", "the header again"},
    [SKIP_TOTAL] = {"total_row", "a spreadsheet's totals"},
    [SKIP_JOB_STEP] = {"job_step", "a step or part of a job, not a job"},
    [SKIP_OTHER_RECORD] = {"other_record", "a record that ends no run of a job, or repeats one"},
    [SKIP_NO_END] = {"no_end", "started, but has no end or run time; it may still be running"},
    [SKIP_ATTEMPTS_LOST] = {"attempts_lost", "evicted, with no record of how long it ran"},
    [SKIP_ON_GPUS] = {"on_gpus", "uses GPUs in a log of TPUs; columns.chips=gpus reads those"},
    [SKIP_NO_FAULT] = {"no_fault", "the node is powered down, or is neither down nor drained"},
    [SKIP_NO_TIME] = {"no_time", "no time of submission or start"},
    [SKIP_UNREADABLE_TIME] = {"unreadable_time", "a time that is neither a date nor a number"},
    [SKIP_NO_DURATION] = {"no_duration", "never ran, or ran for no time"},
    [SKIP_UNREADABLE_DURATION] = {"unreadable_duration",
                                  "a duration not written like 90, 1h30min or 01:30:00"},
    [SKIP_BACKWARDS] = {"backwards", "ends before it starts, or starts before its submission"},
    [SKIP_NO_SIZE] = {"no_size", "no chips or nodes"},
    [SKIP_UNREADABLE_SIZE] = {"unreadable_size", "a size that is no number or slice"},
    [SKIP_NO_DELAY] = {"no_delay_profile", "its profile is missing, or is not made of delays"},
    [SKIP_NO_NODE] = {"no_node", "names no node"},
    [SKIP_UNREADABLE_NODES] = {"unreadable_nodes",
                               "a list of nodes not like cn[01-04],cn07, or too long"},
    [SKIP_NO_FAULT_START] = {"no_fault_start", "ends a fault that never started"},
    [SKIP_UNKNOWN_EVENT] = {"unknown_event", "neither fault_start nor fault_end"},
    [SKIP_FAILED_REQUEST] = {"failed_request", "a request that failed, with no tokens of output"},
    [SKIP_NO_TOKENS] = {"no_tokens", "its tokens of input or of output are unknown"},
    [SKIP_UNREADABLE_TOKENS] = {"unreadable_tokens",
                                "tokens that are no whole number up to 16,777,216"},
    [REMARK_DURATION_DIFFERS] = {"duration_differs", "the duration is not the end minus the start"},
    [REMARK_DURATION_HAS_WAIT] = {"duration_has_wait",
                                  "the duration includes the wait, so start and end are used"},
    [REMARK_STILL_RUNNING] = {"still_running", "had not ended, so only its time so far counts"},
    [REMARK_SUBMITTED_EARLY] = {"submitted_early",
                                "came long before the rest, so the replay starts almost idle"},
    [REMARK_CUT_AT_WALLTIME] = {"cut_at_walltime", "ends at its walltime, before its profile does"},
    [REMARK_ATTEMPTS_JOINED] = {"attempts_joined", "was evicted; its attempts count as one run"},
    [REMARK_LAST_ATTEMPT_ONLY] = {"last_attempt_only",
                                  "was evicted, and only its last attempt is recorded"},
    [REMARK_SIZE_DIFFERS] = {"size_differs", "its count of chips is not that of its slices"},
    [REMARK_MIXED_SLICES] = {"mixed_slices",
                             "its pod sets differ in shape or device; their chips are summed"},
    [REMARK_UNKNOWN_DEVICE] = {"unknown_device", "its device is unknown, so any pool may run it"},
    [REMARK_MAY_BE_DRAIN] = {"may_be_drain", "without State, a drain looks like a failure"},
    [REMARK_UNREADABLE_ESTIMATE] = {"unreadable_estimate", "the time limit is left out"},
    [REMARK_UNREADABLE_PRIORITY] = {"unreadable_priority", "the priority is no whole number"},
    [REMARK_PART_OF_A_CHIP] = {"part_of_a_chip", "counts as a whole chip, in every total"},
    [REMARK_MAY_BE_STEP] = {"may_be_step", "without JobID, a step looks like a job; use sacct -X"},
    [REMARK_NEVER_REPAIRED] = {"never_repaired",
                               "lasts until the log's last time, so 0 s if it starts then"},
    [REMARK_EMPTY_PROMPT] = {"empty_prompt", "has no tokens of input, and is given one"},
    [REMARK_HAS_IMAGES] = {"has_images", "has images, whose encoding is not simulated"},
};

bool note(struct reading *reading, enum finding finding, long line)
{
    struct tally *tally = &reading->trace->tallies[finding];
    if (tally->count < TALLY_LINES)
        tally->lines[tally->count] = line;
    tally->count++;
    return false;
}

size_t trace_lost(const struct trace *trace)
{
    static const enum finding no_work[] = {
        SKIP_REPEATED_HEADER, SKIP_TOTAL,   SKIP_JOB_STEP, SKIP_OTHER_RECORD,   SKIP_NO_DURATION,
        SKIP_NO_SIZE,         SKIP_ON_GPUS, SKIP_NO_FAULT, SKIP_FAILED_REQUEST,
    };
    size_t lost = 0;
    for (enum finding finding = 0; finding < FIRST_REMARK; finding++)
        lost += trace->tallies[finding].count;
    for (size_t i = 0; i < LENGTH(no_work); i++)
        lost -= trace->tallies[no_work[i]].count;
    return lost;
}

bool check_subject(struct reading *reading)
{
    static const char *const places[] = {[SUBJECT_JOBS] = "jobs",
                                         [SUBJECT_FAULTS] = "events",
                                         [SUBJECT_REQUESTS] = "a job's serve.requests"};
    enum trace_subject wanted = reading->options->subject;
    enum trace_subject found = reading->trace->subject;
    return wanted == SUBJECT_EITHER || wanted == found || found == SUBJECT_EITHER ||
           text_fail(reading->file, 0, "is a log of %s; name it under %s", subject_names[found],
                     places[found]);
}
