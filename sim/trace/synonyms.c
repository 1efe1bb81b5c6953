#include "sim/trace/synonyms.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

const struct synonyms job_synonyms[ROLES] = {
    [ROLE_NAME] = {NAMES("job_id", "jid", "job_number"), NAMES("id", "job", "job_name", "name")},
    [ROLE_USER] = {NAMES("user", "user_name"), NAMES("user_id", "uid", "owner")},
    [ROLE_PRIORITY] = {NAMES("priority", "prio"), NULL},
    [ROLE_SLICE] = {NAMES("slice", "slice_shape", "shape", "topology", "tpu_topology"),
                    NAMES("tpu_type", "slice_type")},
    [ROLE_CHIPS] = {NAMES("chips", "num_chips", "n_chips", "chip_count", "gpus", "num_gpus",
                          "num_gpu", "n_gpus", "gpu_num", "gpu_count", "gpus_req", "req_gpus",
                          "gpus_requested", "requested_gpus", "num_gpus_alloc", "tpus", "num_tpus",
                          "tpu_chips", "accelerators", "requested_number_of_resources"),
                    NAMES("gpu", "size", "devices", "processors", "procs", "num_procs", "cpus",
                          "num_cpus", "cpu_num", "cores", "res")},
    [ROLE_NODES] = {NAMES("nodes", "num_nodes", "n_nodes", "node_count", "nodes_req", "req_nodes",
                          "nodes_requested", "requested_nodes", "nodes_alloc", "num_nodes_alloc",
                          "nodes_used", "hosts", "num_hosts"),
                    NAMES("node_num")},
    [ROLE_SUBMIT] = {NAMES("submit", "submit_time", "submitted", "submitted_time", "submitted_at",
                           "submit_date", "submission", "submission_time", "time_submit", "subtime",
                           "arrival", "arrival_time", "queued_timestamp", "submit_ts",
                           "submit_timestamp"),
                     NAMES("timestamp", "time", "date", "created", "created_at", "create_time",
                           "creation_time", "queued_at")},
    [ROLE_START] = {NAMES("start", "start_time", "started", "started_at", "starting_time",
                          "start_date", "time_start", "start_timestamp", "start_ts", "begin"),
                    NAMES("scheduled_time")},
    [ROLE_END] = {NAMES("end", "end_time", "ended", "ended_at", "end_date", "time_end",
                        "end_timestamp", "end_ts", "finish", "finish_time", "finished",
                        "finished_at", "completion_time", "completed_at"),
                  NAMES("stop", "stop_time", "deletion_time")},
    [ROLE_DURATION] = {NAMES("duration", "run_time", "running_time", "elapsed", "elapsed_time",
                             "execution_time", "exec_time", "job_duration", "wallclock_used"),
                       NULL},
    [ROLE_ESTIMATE] = {NAMES("estimate", "time_limit", "requested_time", "req_time",
                             "wallclock_req", "walltime_req", "requested_walltime"),
                       NAMES("walltime", "limit")},
    [ROLE_WAIT] = {NAMES("wait", "wait_time", "waiting_time", "queue_wait", "queue_delay"), NULL},
};

const struct synonyms fault_synonyms[ROLES] = {
    [ROLE_NODE] = {NAMES("node", "node_id", "node_name", "host", "host_id", "host_name"),
                   NAMES("machine", "machine_id", "server", "server_id", "unit", "chip")},
    [ROLE_START] = {NAMES("start", "start_time", "started", "started_at", "time_start", "begin",
                          "start_ts", "fault_start", "failed", "failed_at", "fail_time",
                          "failure_time", "down_at"),
                    NAMES("time", "timestamp", "date", "at", "from", "down")},
    [ROLE_END] = {NAMES("end", "end_time", "ended", "ended_at", "time_end", "end_ts", "fault_end",
                        "repaired", "repaired_at", "fixed", "fixed_at", "recovered", "recovered_at",
                        "up_at"),
                  NAMES("to", "until", "up")},
    [ROLE_DURATION] = {NAMES("duration", "downtime", "outage"), NAMES("for", "length")},
};

const struct own_heading own_headings[] = {
    {TRACE_SWF, ROLE_NAME, "job", 0},
    {TRACE_SWF, ROLE_SUBMIT, "submit", 1},
    {TRACE_SWF, ROLE_CHIPS, "processors", 0},

    {TRACE_SACCT, ROLE_NAME, "JobID", 0},
    {TRACE_SACCT, ROLE_NAME, "JobIDRaw", 0},
    {TRACE_SACCT, ROLE_DURATION, "ElapsedRaw", 1},
    {TRACE_SACCT, ROLE_DURATION, "Elapsed", 1},
    {TRACE_SACCT, ROLE_ESTIMATE, "TimelimitRaw", 60},
    {TRACE_SACCT, ROLE_ESTIMATE, "Timelimit", 60},
    {TRACE_SACCT, ROLE_NODES, "NNodes", 0},
    {TRACE_SACCT, ROLE_NODES, "AllocNodes", 0},
    {TRACE_SACCT, ROLE_NODES, "AllocTRES", 0},
    {TRACE_SACCT, ROLE_NODES, "ReqNodes", 0},
    {TRACE_SACCT, ROLE_NODES, "ReqTRES", 0},

    {TRACE_LANL, ROLE_NODE, "nodenumz", 0},
    {TRACE_LANL, ROLE_NODE, "nodenum", 0},
    {TRACE_LANL, ROLE_START, "Prob Started", 0},
    {TRACE_LANL, ROLE_END, "Prob Fixed", 0},
    {TRACE_LANL, ROLE_DURATION, "Down Time", 60},
    {0},
};

const char swf_headings[] = "job,submit,wait,run_time,processors,cpu_time,used_memory,"
                            "requested_processors,requested_time,requested_memory,status,user,"
                            "group,program,queue,partition,preceding_job,think_time";
