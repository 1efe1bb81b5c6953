"""A transformer small enough to work out by hand, and scenarios that train it."""

from fleet import on_ideal

WIDTH, LAYERS, MLP, WORDS, SEQUENCE = 1024, 8, 4096, 8192, 2048
TOY = {"hidden_size": WIDTH, "num_hidden_layers": LAYERS, "num_attention_heads": 8,
       "intermediate_size": MLP, "vocab_size": WORDS}
EXPERTS = {**TOY, "num_local_experts": 4, "num_experts_per_tok": 2}

ATTENTION_WEIGHTS, MLP_WEIGHTS, TABLE = 4 * WIDTH**2, 3 * WIDTH * MLP, WORDS * WIDTH
LAYER_WEIGHTS = ATTENTION_WEIGHTS + MLP_WEIGHTS
WEIGHTS = LAYERS * LAYER_WEIGHTS + 2 * TABLE
NORMS = (2 * LAYERS + 1) * WIDTH

# Seconds for one sequence, forward, at the ideal chip's 100 TFLOP/s.
ATTENTION_S = SEQUENCE * 2 * SEQUENCE * WIDTH / 100e12
LAYER_S = SEQUENCE * 2 * LAYER_WEIGHTS / 100e12 + ATTENTION_S
HEAD_S = SEQUENCE * 2 * TABLE / 100e12
SEQUENCE_S = 3 * (LAYERS * LAYER_S + HEAD_S)  # forward and backward


def training(shape, batch, *, slices=1, override=None, job=None, events=(), **train):
    train = {"model": TOY, "sequence": SEQUENCE, "batch": batch, "remat": "none", **train}
    job = {"name": "a", "slice": shape, "slices": slices, "steps": 10, "train": train,
           **(job or {})}
    scenario = on_ideal(shape, job, fabric="torus", events=list(events))
    scenario["pod"].update(count=slices, override=override)
    return scenario
