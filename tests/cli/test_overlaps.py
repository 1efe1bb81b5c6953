"""Collectives of a program that overlap, in steps too long for SimGrid to play on damaged links."""

from program import ProgramTest

RANKS, LAYERS = 32, 40
SHIFT = ",".join(f"{{{rank},{(rank + 5) % RANKS}}}" for rank in range(RANKS))
KINDS = {
    "all-to-all": "replica_groups=[4,8]<=[8,4]T(1,0)",
    "all-reduce": "replica_groups=[2,16]<=[32]",
    "collective-permute": f"source_target_pairs={{{SHIFT}}}",
}


def module(elements, layers):
    """Each layer starts every collective, and then waits for them all."""
    lines = [f"{kind}.x = f32[{count}] parameter({i})"
             for i, (kind, count) in enumerate(elements.items())]
    for layer in range(layers):
        lines += [f"{kind}.s{layer} = f32[{count}] {kind}-start({kind}.x), {KINDS[kind]}"
                  for kind, count in elements.items()]
        lines += [f"{kind}.d{layer} = f32[{count}] {kind}-done({kind}.s{layer})"
                  for kind, count in elements.items()]
    body = "\n".join(lines)
    return f"HloModule m, is_scheduled=true, num_partitions={RANKS}\nENTRY main {{\n{body}\n}}\n"


class Overlaps(ProgramTest):
    def summary(self, elements, layers, *flags):
        self.save("m.hlo", module(elements, layers))
        return self.ask("run", self.save("s.json", {
            "pod": {"device": "v5p", "shape": "2x4x4"},
            "jobs": [{"slice": "2x4x4", "steps": 1, "program": "m.hlo"}],
            "events": [{"at": 0, "do": "degrade", "target": "link:5+z", "value": 0.5}]}), *flags)

    def test_they_take_as_long_as_when_every_message_is_played(self):
        for elements in ({"all-to-all": 2**17, "collective-permute": 2**15},
                         {"all-to-all": 2**17, "all-reduce": 2**16, "collective-permute": 2**15}):
            self.assert_near(self.summary(elements, LAYERS)["end_s"],
                             LAYERS * self.summary(elements, 1, "--exact")["end_s"], 0.01)
