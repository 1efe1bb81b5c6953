"""Writes one training step of a Llama as partitioned HLO, for podsim's `program`.

    python llama.py llama.hlo --fsdp 64 --tensor 4 --batch 128

It prints the job's `program`. It needs only JAX for the CPU, and no memory for the model, since the
step is never run. To dump a model of your own, keep `dump` and replace the rest.
"""

# mypy: disable-error-code="import"

import argparse
import json
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from jax.experimental.pallas.ops.tpu import splash_attention
from jax.sharding import AxisType, NamedSharding, PartitionSpec

Weights = dict[str, Any]

PARTITIONED = "*after_spmd-partitioning*.txt"
BLOCK = 1024  # of splash attention, in tokens


def dump(step: Callable[..., Any], arguments: tuple[Any, ...], path: Path) -> None:
    """Lowers the step for a TPU, and saves it as it is just after partitioning."""
    lowered = jax.jit(step).trace(*arguments).lower(lowering_platforms=("tpu",))
    if jax.device_count() == 1:
        path.write_text(lowered.as_text("hlo", debug_info=True))
        return
    with tempfile.TemporaryDirectory() as folder:
        try:
            lowered.compile({"xla_dump_to": folder, "xla_dump_hlo_as_text": True,
                             "xla_dump_hlo_pass_re": "spmd-partitioning"})
        except jax.errors.JaxRuntimeError:  # a CPU cannot finish compiling a TPU's kernels
            if not any(Path(folder).glob(PARTITIONED)):
                raise
        shutil.copy(next(Path(folder).glob(PARTITIONED)), path)


@dataclass
class Config:
    """Llama 3 8B, by default."""

    layers: int = 32
    width: int = 4096
    heads: int = 32
    kv_heads: int = 8
    hidden: int = 14336
    vocabulary: int = 128256
    sequence: int = 4096
    batch: int = 128
    data: int = 1
    fsdp: int = 64
    tensor: int = 1
    splash: int = 1  # or 0, to write attention as plain products


class Llama:
    BATCH = ("data", "fsdp")

    def __init__(self, config: Config):
        self.config = config
        self.mesh = jax.make_mesh((config.data, config.fsdp, config.tensor),
                                  ("data", "fsdp", "tensor"), (AxisType.Auto,) * 3)

    def sharding(self, *axes: Any) -> NamedSharding:
        return NamedSharding(self.mesh, PartitionSpec(*axes))

    def shard(self, x: jax.Array, *axes: Any) -> Any:
        return jax.lax.with_sharding_constraint(x, self.sharding(self.BATCH, *axes))

    def weights(self, dtype: Any) -> Weights:
        def array(shape: tuple[int, ...], *axes: Any) -> jax.ShapeDtypeStruct:
            return jax.ShapeDtypeStruct(shape, dtype, sharding=self.sharding(*axes))

        c = self.config
        kv = (c.layers, c.width, c.kv_heads)
        group, head = c.heads // c.kv_heads, c.width // c.heads
        return {
            "embedding": array((c.vocabulary, c.width), "tensor", "fsdp"),
            "output": array((c.width, c.vocabulary), "fsdp", "tensor"),
            "layers": {
                "q": array((*kv, group, head), None, "fsdp", "tensor"),
                "k": array((*kv, head), None, "fsdp", "tensor"),
                "v": array((*kv, head), None, "fsdp", "tensor"),
                "o": array((c.layers, c.kv_heads, group, head, c.width),
                           None, "tensor", None, None, "fsdp"),
                "gate": array((c.layers, c.width, c.hidden), None, "fsdp", "tensor"),
                "up": array((c.layers, c.width, c.hidden), None, "fsdp", "tensor"),
                "down": array((c.layers, c.hidden, c.width), None, "tensor", "fsdp"),
            },
        }

    def arguments(self) -> tuple[Any, ...]:
        """The weights, Adam's two moments, and the tokens."""
        tokens = jax.ShapeDtypeStruct((self.config.batch, self.config.sequence), jnp.int32,
                                      sharding=self.sharding(self.BATCH))
        moment = self.weights(jnp.float32)
        return self.weights(jnp.bfloat16), moment, moment, tokens

    def norm(self, x: jax.Array) -> Any:
        """Between matmuls, a tensor group splits its tokens. This gathers them."""
        scale = jax.lax.rsqrt(jnp.mean(jnp.square(x.astype(jnp.float32)), -1, keepdims=True) + 1e-6)
        return self.shard(self.shard(x * scale.astype(x.dtype), "tensor"))

    def plain_attention(self, q: jax.Array, k: jax.Array, v: jax.Array) -> Any:
        causal = jnp.tri(self.config.sequence, dtype=bool)
        scores = jnp.where(causal, jnp.einsum("skgh,tkh->kgst", q, k), -jnp.inf)
        return jnp.einsum("kgst,tkh->skgh", jax.nn.softmax(scores), v)

    def splash(self, q: jax.Array, k: jax.Array, v: jax.Array) -> Any:
        tokens, kv_heads, group, head = q.shape
        mask = splash_attention.CausalMask((tokens, tokens))
        kernel = splash_attention.make_splash_mha_single_device(
            splash_attention.MultiHeadMask([mask] * kv_heads * group),
            block_sizes=splash_attention.BlockSizes(*[BLOCK] * 6, use_fused_bwd_kernel=True))
        by_head = (x.reshape(tokens, -1, head).swapaxes(0, 1) for x in (q, k, v))
        return kernel(*by_head).swapaxes(0, 1).reshape(q.shape)

    def costs(self) -> dict[str, str]:
        """Of one call on one chip. The kernel skips the blocks that the mask hides."""
        c = self.config
        pairs = c.batch * c.sequence * (c.sequence + BLOCK) // 2
        flop = 4 * pairs * c.width // (c.data * c.fsdp * c.tensor)
        return {"splash_mha_fwd_residuals": f"{flop}FLOP",
                "splash_mha_dkv_no_residuals": f"{2 * flop}FLOP"}

    def attention(self, x: jax.Array, w: Weights) -> Any:
        q = self.shard(jnp.einsum("bsd,dkgh->bskgh", x, w["q"]), None, "tensor")
        k = self.shard(jnp.einsum("bsd,dkh->bskh", x, w["k"]), None, "tensor")
        v = self.shard(jnp.einsum("bsd,dkh->bskh", x, w["v"]), None, "tensor")
        heads = PartitionSpec(self.BATCH, None, "tensor")
        mix = jax.vmap(self.splash if self.config.splash else self.plain_attention)
        mixed = jax.shard_map(mix, mesh=self.mesh, in_specs=heads, out_specs=heads,
                              check_vma=False)(q * q.shape[-1] ** -0.5, k, v)
        return self.shard(jnp.einsum("bskgh,kghd->bsd", mixed, w["o"]), "tensor")

    def mlp(self, x: jax.Array, w: Weights) -> Any:
        gate = self.shard(x @ w["gate"], None, "tensor")
        up = self.shard(x @ w["up"], None, "tensor")
        return self.shard((jax.nn.silu(gate) * up) @ w["down"], "tensor")

    def layer(self, x: jax.Array, w: Weights) -> tuple[jax.Array, None]:
        x = x + self.attention(self.norm(x), w)
        return x + self.mlp(self.norm(x), w), None

    def loss(self, weights: Weights, tokens: jax.Array) -> Any:
        table = jax.lax.with_sharding_constraint(weights["embedding"], self.sharding("tensor"))
        x = self.shard(self.shard(table[tokens]), "tensor")
        x, _ = jax.lax.scan(jax.checkpoint(self.layer), x, weights["layers"])
        logits = self.shard(self.norm(x) @ weights["output"], None, "tensor")
        targets = jax.nn.one_hot(jnp.roll(tokens, -1, 1), self.config.vocabulary)
        return -jnp.mean(jnp.sum(targets * jax.nn.log_softmax(logits.astype(jnp.float32)), -1))

    def step(self, weights: Weights, mean: Weights, square: Weights, tokens: jax.Array) -> Any:
        loss, gradients = jax.value_and_grad(self.loss)(weights, tokens)
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradients)
        square = jax.tree.map(lambda s, g: 0.95 * s + 0.05 * g * g, square, gradients)
        weights = jax.tree.map(lambda w, m, s: w - (1e-4 * m / (s**0.5 + 1e-8)).astype(w.dtype),
                               weights, mean, square)
        return weights, mean, square, loss


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a Llama's training step as HLO.")
    parser.add_argument("out", type=Path)
    parser.add_argument("--optimized", type=Path, help="also write it as a CPU would run it")
    for field in fields(Config):
        parser.add_argument("--" + field.name.replace("_", "-"), type=int, default=field.default)
    options = parser.parse_args()
    if options.optimized and options.splash:
        parser.error("a CPU cannot run splash attention: give --splash=0 with --optimized")
    config = Config(**{field.name: getattr(options, field.name) for field in fields(Config)})

    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", config.data * config.fsdp * config.tensor)
    model = Llama(config)
    dump(model.step, model.arguments(), options.out)
    if options.optimized:
        compiled = jax.jit(model.step).lower(*model.arguments()).compile()
        options.optimized.write_text(compiled.as_text())
    costs = {"costs": model.costs()} if config.splash else {}
    mesh = [config.data, config.fsdp, config.tensor]
    print(json.dumps({"file": str(options.out), "mesh": mesh, **costs}))


if __name__ == "__main__":
    main()
