"""Scenarios on which the schema and the parser are compared."""

from chakra import collective as trace_collective, rank_file

FILES = {"jobs.csv": "submit,duration,chips\n0,60,1\n", "faults.csv": "node,start,end\nn1,10,20\n",
         "queues.json": {"metadata": {"name": "a"}, "spec": {"resourceGroups": [{"flavors": [
             {"name": "f", "resources": [{"name": "google.com/tpu", "nominalQuota": 16}]}]}]}},
         "requests.csv": "submit,input_tokens,output_tokens\n0,10,10\n",
         **{f"t.{rank}.et": rank_file([trace_collective("all_reduce", 8)]) for rank in range(4)},
         "own.json": {"base": "v4"}, "own": {"base": "v4"},
         "config.json": {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4,
                         "vocab_size": 100, "intermediate_size": 256}}
TRAIN = {"model": "llama3_8b", "sequence": 128, "batch": 16}
REQUESTS = {"every": "1s", "count": 2, "input": 8, "output": 8}
ANY_LAYER = {"base": "llama3_8b", "mamba_d_ssm": 64, "mamba_d_state": 4, "mamba_n_heads": 4,
             "conv_kernel": 4, "linear_num_value_heads": 4, "linear_key_head_dim": 8,
             "layers": [{}]}


def top(**keys):
    return {"pod": {"device": "ideal", "shape": "4x4"}, **keys}


def pod(**keys):
    return top(pod={"device": "ideal", **keys})


def override(**keys):
    return pod(shape="4x4", override=keys)


def job(**keys):
    return top(jobs=[{"name": "a", "user": "u", "slice": "2x2", "duration": "1h", **keys}])


def team(**keys):
    return top(teams=[{"name": "a", "reclaim": "any", **keys}])


def stream(**keys):
    return job(every="1h", count=2, **keys)


def phase(**keys):
    return job(duration=None, steps=1, step=[keys])


def collective(**keys):
    return phase(**{"collective": "all_reduce", "bytes": "1MiB", **keys})


def train(**keys):
    return job(duration=None, steps=1, train={**TRAIN, **keys})


def program(**keys):
    return job(duration=None, steps=1, program={"file": "t", **keys})


def serve(**keys):
    return job(duration=None, serve={"model": "llama3_8b", "requests": REQUESTS, **keys})


def requests(**keys):
    return serve(requests={**REQUESTS, **keys})


def logged_requests(**keys):
    return serve(requests={"trace": "requests.csv", **keys})


def length(name, **given):
    return lambda **keys: requests(input={name: {"mean": 9, **given, **keys}})


def layer(**keys):
    return train(model={**ANY_LAYER, "layers": [keys]})


def traced(**keys):
    return top(jobs=[{"trace": "jobs.csv", **keys}])


def event(**keys):
    return top(events=[{"at": "1h", "target": "chip:0", "do": "fail", **keys}])


def expect(metric, **keys):
    return {**job(), "expect": {metric: keys}}


def family(name, **given):
    return lambda **keys: job(duration={name: {"mean": "1h", **given, **keys}})


def chip(kind):
    return lambda **keys: override(chip={"kind": kind, **keys})


# Each kind of object: where the schema lists its keys, and what makes a valid scenario with one.
OBJECTS = [
    ("", top),
    ("pod", lambda **keys: pod(**{"shape": "4x4", **keys})),
    ("model", override),
    ("model", lambda **keys: pod(shape="4x4", device={"base": "ideal", **keys})),
    ("sourced", lambda **keys: override(hbm={"value": "1GiB", **keys})),
    *(("chip", chip(kind)) for kind in ("tpu", "gpu", "cpu", "apple_silicon")),
    ("stack_figures", lambda **keys: override(vllm=keys)),
    ("slice_names", lambda **keys: override(slice_names={"prefixes": ["a"], **keys})),
    ("scheduler", lambda **keys: top(scheduler=keys)),
    ("team", team),
    ("cluster_queues", lambda **keys: top(teams={"file": "queues.json", **keys})),
    ("storage", lambda **keys: top(storage={"bandwidth": "1GB/s", **keys})),
    ("repairs", lambda **keys: top(repairs={"crews": 1, **keys})),
    ("growth", lambda **keys: stream(growth={"by": "40%", "per": "1y", **keys})),
    ("cycle", lambda **keys: stream(cycle={"period": "1d", "levels": [1, 2], **keys})),
    ("job_keys", job),
    ("job_keys", traced),
    ("job_keys", lambda **keys: {**job(), "defaults": keys}),
    ("job_keys", lambda **keys: job(mix=[keys])),
    ("checkpoint", lambda **keys: job(checkpoint=keys)),
    ("distribution", lambda **keys: job(duration={"exponential": "1h", **keys})),
    ("distribution/lognormal", family("lognormal", sigma=1)),
    *((f"distribution/{name}", family(name, shape=2)) for name in ("weibull", "gamma", "pareto")),
    ("phase", collective),
    ("train", train),
    ("layer", layer),
    ("train/parallel", lambda **keys: train(parallel=keys)),
    ("remat_lists", lambda **keys: train(remat=keys)),
    ("training_errors", lambda **keys: override(training_errors=keys)),
    ("run_errors", lambda **keys: override(
        training_errors={"dense": {"runs": 3, "median": 0.1, "p90": 0.2, **keys}})),
    ("program", program),
    ("serve", serve),
    ("serve/iteration", lambda **keys: serve(model=None, iteration=keys)),
    ("serve/prefill", lambda **keys: serve(prefill=keys)),
    ("serve/targets", lambda **keys: serve(targets=keys)),
    ("serving_parallel", lambda **keys: serve(parallel=keys)),
    ("autoscaler", lambda **keys: serve(replicas={"max": 9, "in_flight": 9, **keys})),
    ("requests", requests),
    ("requests", logged_requests),
    ("requests/columns", lambda **keys: logged_requests(columns=keys)),
    ("count_distribution", lambda **keys: requests(input={"exponential": 9, **keys})),
    ("count_distribution/lognormal", length("lognormal", sigma=1)),
    *((f"count_distribution/{name}", length(name, shape=2))
      for name in ("weibull", "gamma", "pareto")),
    ("columns", lambda **keys: traced(columns=keys)),
    ("time_unit", lambda **keys: traced(time_unit=keys)),
    ("event", event),
    ("event", lambda **keys: top(events=[{"trace": "faults.csv", **keys}])),
    ("limits", lambda **keys: expect("end_s", **{"max": "9h", **keys})),
]

# Each list of names: where the schema has it, and what makes a scenario with one.
NAMES = {
    "device_name": lambda name: pod(device=name),
    "fabric": lambda name: pod(fabric=name),
    "wrap": lambda name: override(wrap=name),
    "reroutes": lambda name: override(reroutes=name),
    "chip/kind": lambda name: chip(name)(),
    "chip/simd": lambda name: chip("cpu")(simd=name),
    "slice_names/counts": lambda name: override(slice_names={"prefixes": [], "counts": name}),
    **{f"scheduler/{key}": lambda name, key=key: top(scheduler={key: name})
       for key in ("selection", "placement", "queue", "reclaim")},
    **{f"team/{key}": lambda name, key=key: team(**{key: name}) for key in ("reclaim", "preempt")},
    "cluster_queues/as": lambda name: top(teams={"file": "queues.json", "as": name}),
    "pod/billing": lambda name: pod(billing=name),
    "job_keys/recovery": lambda name: job(recovery=name),
    "checkpoint/survives": lambda name: job(checkpoint={"survives": name}),
    **{f"phase/{key}": lambda name, key=key: collective(**{key: name})
       for key in ("collective", "algorithm", "dtype", "reduce")},
    **{f"train/{key}": lambda name, key=key: train(**{key: name})
       for key in ("dtype", "optimizer", "expert_layout", "stack")},
    "remat_name": lambda name: train(remat=name),
    "remat_tensor": lambda name: train(remat=[name]),
    **{f"serve/{key}": lambda name, key=key: serve(**{key: name})
       for key in ("dtype", "kv_dtype", "stack", "batching", "routing")},
    "program/algorithm": lambda name: program(algorithm=name),
    "preset": lambda name: train(model=name),
    **{f"transformer/{key}": lambda name, key=key: train(model={**ANY_LAYER, key: name})
       for key in ("mixer", "kv_sharing")},
    **{f"layer/{key}": lambda name, key=key: layer(**{key: name})
       for key in ("mixer", "kv_sharing")},
    "job_keys/as": lambda name: job(slice=None, chips=1, **{"as": name}),
    "date_order": lambda name: traced(date_order=name),
    "decimal_mark": lambda name: traced(decimal_mark=name),
    "event/do": lambda name: event(do=name),
    "event/each": lambda name: event(target=None, each=name),
    "status": lambda name: event(do="status", value=name),
    "limits/better": lambda name: expect("end_s", better=name),
}
# Those to which a plug-in can add.
OPEN_NAMES = {"scheduler/selection", "scheduler/placement", "scheduler/queue", "phase/algorithm",
              "program/algorithm"}

GOOD = [
    *(top(until=time) for time in (0, "0", "500ns", "1µs", "1.5 h", "1h30m", "2 weeks", "1e3s")),
    *(collective(bytes=size) for size in (0, "4096B", "1kB", "1 GiB", "1gib", "1.5GB")),
    *(event(do="traffic", value=rate) for rate in ("45GB/s", "4GiB/s", "800Gbps", "800Gb/s")),
    *(event(do="health", value=share) for share in (0, 1, 0.25, "25%", "100%", "0.5%")),
    *(event(target=target) for target in ("chip:(1,2)", "host:0-7", "link:1-x", "link:0-3+y")),
    *(job(slice=shape) for shape in (4, "4", "2 x 2", "1x2x2")),
    top(pod={"shape": "v5p-256"}), top(pod=[{"device": "v4", "cubes": 2}, {"device": "h100"}]),
    pod(device="own.json"), top(note={"any": ["thing"]}), top(scheduler={"options": [1, {}]}),
    pod(device={"hbm": "1GiB", "flops": "1TFLOP/s", "link_bandwidth": "1GB/s"}),
    override(hbm_bandwidth="free", price={"value": 2, "source": "a quote"}, idle_power="0.1kW"),
    override(slices=["2x2", "whole_cubes"], slice_names="none"),
    job(duration={"uniform": ["1h", "2h"]}), job(every={"exponential": "1h"}, count=3),
    job(checkpoint={"every": "auto", "save": "1GB/s", "bytes": "1TB"}),
    job(checkpoint=[{"every": "5min", "survives": "host"}, {"every": "1h", "on_notice": True}]),
    team(quota=8, lend="25%", borrow={"ideal": 4}), top(teams="queues.json"), job(pools="ideal"),
    event(do="corrupt", value="1h"), expect("peak_power_w", max="1.5MW"),
    job(slice=None, mix=[{"weight": 3, "chips": 1}, {"on": [0, 1]}]),
    top(defaults={"chips": 1, "duration": {"gamma": {"mean": "1h", "shape": 2}}},
        jobs=[{}, {"memory": "1GiB", "duration": {"gamma": {"shape": 3}}}]),
    top(defaults={"train": TRAIN}, jobs=[{"chips": 4, "train": {"tokens": "1.5B"}}]),
    phase(compute="400TFLOP", repeat=0), phase(collective="barrier"), collective(axes="x+dcn"),
    phase(overlap=[{"compute": "1ms"}, {"collective": "gather", "bytes": "1kB", "root": 1}]),
    collective(collective="all_to_all_v", skew=1, counts=[1, 0]),
    job(duration=None, steps=1, program="t"), program(mesh="2x2"), program(mesh=[3, 2, 1, 0]),
    train(model={"base": "llama3_8b", "num_hidden_layers": 2, "rope_theta": 1e4}),
    train(model={"base": "config.json", "vocab_size": 1000}),
    traced(columns={"chips": 3, "user": False}, time_unit={"duration": "min"}, scale_load=2),
    event(do="drain", grace="1h"), event(target=None, each="host", stagger="1min"),
    expect("utilization", min="80%", chance=0.95), expect("chip_s.lost", max="3h"),
    expect("jobs.wait_s.p95", worse_by="120%", worse_by_abs="5min"),
    expect("by_priority.0.slowdown.p99", max=2),
    top(scheduler={"selection": "LeastLoaded"}), train(model="llama3-8b"), pod(device="H100"),
    collective(collective="AllReduce", reduce="Max"), collective(collective="alltoallv", skew=1),
    collective(collective="Gather", root=1), event(do="Drain", grace="1h"),
    job(checkpoint={"every": "Auto", "save": "1s"}), override(hbm_bandwidth="Free"),
]

BAD = [
    [], {}, top(pod=None), top(pod=[]), top(pod={"shape": "4x4"}), top(format=2), top(seed=-1),
    *(top(until=time) for time in (100, "100", "10M", "-1s", "1,5h", "1GB", "", "h")),
    *(collective(bytes=size) for size in (None, 4096, "1G", "1Gb", "1GB/s")),
    *(event(do="traffic", value=rate) for rate in (None, 45, "45gb/s", "45GB")),
    *(event(do="health", value=share) for share in (None, 1.5, -0.1, "101%", "half")),
    *(event(target=target) for target in (None, "chip", "chip:", "rack:1", "link:0", "dcn:1")),
    *(job(slice=shape) for shape in (None, 0, "0x4", "2x2x2x2", "4x", "big")),
    pod(shape="4x4x4", cubes=1), pod(count=0), pod(device={"hbm": "1GiB"}),
    override(base="v4"), override(price="$2"), override(hbm={"source": "a guess"}),
    override(flops="1TFLOP"), override(hbm={"value": 5}), override(slice_names={}),
    top(jobs=[None]), top(jobs={}), top(defaults={"name": "a"}), job(name="n" * 201),
    job(chips=4), job(duration=None), job(steps=1), job(duration=None, step=[]), job(mix=[]),
    job(slice=None, on=[]), job(slice=None, on=[1, 1]), job(mix=[{"every": "1h"}]),
    job(duration={"uniform": ["1h"]}), job(duration={"exponential": "1h", "uniform": [0, "1h"]}),
    family("lognormal")(sigma=11), family("weibull")(shape=1, scale="1h"),
    phase(), phase(compute="1s", bytes="1B"), phase(compute="1TFLOPS"), collective(compute="1s"),
    phase(overlap=[{"overlap": []}]), collective(root=0), collective(skew=1), collective(axes="w"),
    collective(collective="all_gather", reduce="max"), collective(channels=65),
    program(mesh=[]), program(trips=3), program(costs={"a": 1}), job(duration=None, program="t"),
    train(batch=None), train(sequence=0), train(parallel={"tensor": 0}),
    train(model={"base": "llama3_8b", "hidden_size": "wide"}),
    traced(chips=1), traced(columns={"chips": True}), traced(time_unit="ticks"), job(header="a"),
    event(at=None), event(do=None), event(each="host"), event(value=1), event(grace="1h"),
    job(checkpoint=[]), top(teams=[]), team(quota=-1), event(do="absent"), job(pools=[]),
    event(do="repair", **{"for": "1h"}), event(trace="faults.csv", every="1h"),
    expect("utilisation", min=0), expect("utilization"), expect("utilization", min="1h"),
    expect("jobs.rejected", max="1%"), expect("end_s", chance=0.9, worse_by=0),
    expect("end_s", max=1, chance=0), expect("by_size.4.step_time_s", max=1),
]

# docs/scenarios.md sums up both of these.
ONLY_THE_PARSER_TAKES = [
    top(Until="1h"), top(until="1H"), top(seed="7"), pod(device="own"), pod(device="h_100"),
]
ONLY_THE_PARSER_REFUSES = [
    event(target="chip:16"), expect("by_job.b.completed", min=1), traced(trace="missing.csv"),
    top(until="1001y"), collective(algorithm="pairwise"), top(defaults={}, jobs=[{}]),
    family("gamma")(), expect("end_s", min=2, max=1), pod(fabric="Meshh"),
]
