"""The settings worth trying for each other library. The benchmark races each with the fastest of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any

from collisionlab.experiments.contenders import Contender
from collisionlab.experiments.timing.peers import CONTENDERS


@dataclass(frozen=True)
class Peer:
    name: str
    module: str
    settings: tuple[dict[str, Any], ...]

    @property
    def function(self) -> Any:
        """Its call from scratch, or None for a physics engine, which only has a step."""
        return CONTENDERS[self.module].method if self.module in CONTENDERS else None

    def contenders(self) -> Iterator[Contender]:
        """The peer from scratch, once for each of its settings."""
        for options in self.settings if self.function else ():
            yield replace(CONTENDERS[self.module], options=options)


_PACKINGS = tuple({"node_size": size, "sort": sort} for size in (8, 4, 16) for sort in ("hilbert", "str"))
PEERS = (
    Peer("geoindex-rs", "geoindex_rs", _PACKINGS),
    Peer("shapely", "shapely", tuple({"node_capacity": size} for size in (10, 4, 20))),
    Peer("scipy", "scipy", ({"leafsize": 16}, {"leafsize": 8})),
    Peer("rtree", "rtree", ({"capacity": 32}, {"capacity": 16})),
    Peer("pymunk", "pymunk", ({},)),
)


def installed_peers() -> list[Peer]:
    return [peer for peer in PEERS if find_spec(peer.module)]
