"""Writes Chakra traces. A node is a function of its id, so a rank is a list of them."""

from collections.abc import Callable, Sequence
from typing import Any

Node = Callable[[int], bytes]

METADATA, COMPUTE, SEND, RECEIVE, COLLECTIVE = 1, 4, 5, 6, 7
COMM_TYPES = ("all_reduce", "reduce", "all_gather", "gather", "scatter", "broadcast", "all_to_all",
              "reduce_scatter", "block_reduce_scatter", "barrier")


def varint(number: int) -> bytes:
    out = bytearray()
    number %= 2**64
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    return bytes(out + bytes([number]))


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    value = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(value)) + value


def attribute(name: str, value: int | str | list[bool]) -> bytes:
    if isinstance(value, list):
        return field(10, field(1, name) + field(28, field(1, bytes(value))))
    return field(10, field(1, name) + field({bool: 27, int: 9, str: 29}[type(value)], value))


def node(kind: int, name: str = "", after: Sequence[int] = (), control: Sequence[int] = (),
         micros: int = 0, inputs: str = "", **attributes: Any) -> Node:
    rest = b"".join([field(2, name), field(3, kind), field(4, b"".join(map(varint, control))),
                     field(5, b"".join(map(varint, after))), field(7, micros),
                     field(8, field(1, inputs)) if inputs else b"",
                     *(attribute(key, value) for key, value in attributes.items())])
    return lambda number: field(1, number) + rest


def compute(micros: int, **rest: Any) -> Node:
    return node(COMPUTE, micros=micros, **rest)


def collective(operation: str, size: int, **rest: Any) -> Node:
    return node(COLLECTIVE, comm_type=COMM_TYPES.index(operation), comm_size=size, **rest)


def send(peer: int, size: int, **rest: Any) -> Node:
    return node(SEND, comm_dst=peer, comm_size=size, **rest)


def receive(peer: int, size: int, **rest: Any) -> Node:
    return node(RECEIVE, comm_src=peer, comm_size=size, **rest)


def rank_file(nodes: Sequence[Node]) -> bytes:
    records = [field(1, "0.0.4"), *(make(number) for number, make in enumerate(nodes))]
    return b"".join(varint(len(record)) + record for record in records)
