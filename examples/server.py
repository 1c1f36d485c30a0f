"""A small language-model server with continuous batching, on the simulated NPU.

This process is the front end: it sends requests and receives their tokens. Each rank is a process
of its own. Rank 0 forms the batches, and all ranks run each of them, with an all-reduce in every
layer. THE KERNELS' DURATIONS ARE INVENTED.

    python3 examples/server.py ./profiles --stall
    aclprof report ./profiles
"""

import argparse
import gc
import multiprocessing
import os
import random
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import aclprof

LAYERS = 3
WIDTH = 4096
MAX_BATCH = 12
FLAGS = aclprof.Flags.DEFAULT & ~aclprof.Flags.AICORE_METRICS | aclprof.Flags.HCCL_TRACE


@dataclass
class Sequence:
    id: str
    prompt: int
    wanted: int
    made: int = 0

    @property
    def tokens(self) -> int:
        """How many its next step takes in."""
        return 1 if self.made else self.prompt


Batch = list[Sequence]


class Rank:
    """Runs the batches on one device."""

    def __init__(self, rank: int, ranks: int) -> None:
        from aclprof import sim  # Only the ranks load the simulator.

        self.rank, self.ranks, self.sim = rank, ranks, sim
        self.steps = 0
        sim.set_device(rank)

    def step(self) -> AbstractContextManager[object]:
        return aclprof.step()

    def declare(self, batch: Batch) -> None:
        for sequence in batch:
            aclprof.serves(sequence.id, sequence.tokens)

    def prepare(self, batch: Batch) -> list[tuple[str, float, list[list[int]]]]:
        """The operators of one layer: name, microseconds and input shapes."""
        tokens = sum(sequence.tokens for sequence in batch)
        context = sum(sequence.prompt + sequence.made for sequence in batch)
        rows = [tokens, WIDTH]
        return [
            ("RmsNorm", 40 + 0.3 * tokens, [rows]),
            ("QkvMatMul", 350 + 3 * tokens, [rows, [WIDTH, 3 * WIDTH]]),
            ("Attention", 150 + 0.06 * context + 0.002 * tokens**2, [rows, [context, WIDTH]]),
            ("MlpMatMul", 900 + 7 * tokens, [rows, [WIDTH, 4 * WIDTH]]),
        ]

    def sample(self, batch: Batch) -> None:
        for sequence in batch:
            sequence.made += 1

    def run(self, batch: Batch) -> None:
        self.steps += 1
        with self.step():
            self.declare(batch)
            with aclprof.range("prepare"):
                layer = [
                    self.sim.Kernel(n, us, inputs=shapes) for n, us, shapes in self.prepare(batch)
                ]
                if self.ranks > 1:
                    count = WIDTH * sum(sequence.tokens for sequence in batch)
                    layer.append(self.sim.Kernel.all_reduce(count, range(self.ranks)))
            with aclprof.range("forward"):
                for kernel in layer * LAYERS:
                    kernel.launch()
                self.sim.synchronize()
            with aclprof.range("sample"):
                self.sample(batch)

    def close(self) -> None:
        """After the last batch."""


class CollectingRank(Rank):
    """The last rank holds a million objects, and its 300th step collects garbage."""

    def __init__(self, rank: int, ranks: int) -> None:
        super().__init__(rank, ranks)
        self.cache = [[i] for i in range(1_000_000 if rank == ranks - 1 else 0)]

    def sample(self, batch: Batch) -> None:
        super().sample(batch)
        if self.cache and self.steps == 300:
            gc.collect()


def schedule(front: Connection, peers: list[Connection]) -> Iterator[Batch]:
    """A waiting request joins the running ones as soon as there is room, one in each step."""
    waiting: deque[Sequence] = deque()
    batch: Batch = []
    accepting = True
    while accepting or waiting or batch:
        while accepting and (front.poll() or not (waiting or batch)):
            sequence = front.recv()
            accepting = sequence is not None
            waiting.extend([sequence] if accepting else [])
        if waiting and len(batch) < MAX_BATCH:
            batch.append(waiting.popleft())
        for peer in peers:
            peer.send(batch)
        if batch:
            yield batch
            front.send([(sequence.id, sequence.made == sequence.wanted) for sequence in batch])
            batch = [sequence for sequence in batch if sequence.made < sequence.wanted]
    for peer in peers:
        peer.send([])


MakeRank = Callable[[int, int], Rank]


def run_rank(
    make: MakeRank, rank: int, ranks: int, links: list[Connection], out: Path | None
) -> None:
    os.environ["RANK"] = str(rank)
    worker = make(rank, ranks)

    def serve() -> None:
        if rank == 0:
            for peer in links[1:]:
                peer.recv()
        links[0].send("ready")
        for batch in schedule(links[0], links[1:]) if rank == 0 else iter(links[0].recv, []):
            worker.run(batch)
        worker.close()

    if out is None:
        return serve()
    with aclprof.profile(out, flags=FLAGS, devices=[rank]):
        serve()


def send_requests(server: Connection, arrivals: deque[tuple[float, Sequence]]) -> None:
    start = time.monotonic()
    requests: dict[str, aclprof.Request] = {}
    while arrivals or requests:
        wait = start + arrivals[0][0] - time.monotonic() if arrivals else None
        if wait is not None and wait <= 0:
            sequence = arrivals.popleft()[1]
            requests[sequence.id] = aclprof.Request(sequence.id, prompt=sequence.prompt)
            server.send(sequence)
        elif server.poll(wait):
            for id, done in server.recv():
                requests[id].tokens()
                if done:
                    requests.pop(id).end()
    server.send(None)


def make_load(
    count: int, rate: float, seed: int, answer: int = 40
) -> deque[tuple[float, Sequence]]:
    """Poisson arrivals, each with the second in which it comes. `answer` is their mean length."""
    chance, now = random.Random(seed), 0.0
    arrivals: deque[tuple[float, Sequence]] = deque()
    for number in range(count):
        now += chance.expovariate(rate)
        prompt, wanted = (
            int(2 ** chance.uniform(5, 10)),
            chance.randint(answer // 2, answer * 3 // 2),
        )
        arrivals.append((now, Sequence(f"chat-{number}", prompt, wanted)))
    return arrivals


def serve(
    out: Path | None, load: deque[tuple[float, Sequence]], ranks: int, make: MakeRank = Rank
) -> None:
    """Records each process into `out`, if that is given."""
    context = multiprocessing.get_context("spawn")
    front, to_front = context.Pipe()
    pipes = [context.Pipe() for _ in range(1, ranks)]
    links = [[to_front, *(near for near, _ in pipes)], *([far] for _, far in pipes)]
    with tempfile.NamedTemporaryFile() as cluster:
        os.environ["ACLSIM_CLUSTER"] = cluster.name
        os.environ.setdefault("ACLSIM_JITTER", "0.03")
        workers = [
            context.Process(
                target=run_rank, args=(make, rank, ranks, links[rank], out), daemon=True
            )
            for rank in range(ranks)
        ]
        for worker, ends in zip(workers, links, strict=True):
            worker.start()
            for end in ends:
                end.close()  # So that a rank's death ends the others.
        front.recv()
        if out is None:
            send_requests(front, load)
        else:
            with aclprof.profile(out, flags=aclprof.Flags.MSPROFTX, devices=[]):
                send_requests(front, load)
        for worker in workers:
            worker.join()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("out", type=Path, nargs="?", help="the folder for captures, if wanted")
    parser.add_argument("--ranks", type=int, default=2, choices=range(1, 9))
    parser.add_argument("--requests", type=int, default=80)
    parser.add_argument("--stall", action="store_true", help="make one rank collect garbage once")
    flags = parser.parse_args()
    load = make_load(flags.requests, rate=15, seed=1)
    serve(flags.out, load, flags.ranks, CollectingRank if flags.stall else Rank)


if __name__ == "__main__":
    main()
