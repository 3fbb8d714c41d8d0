"""growth.py PGEN FOLDER: how time and memory grow when one dimension of the job grows tenfold, as a Markdown table.

The program and its recordings are synthetic. Each function is 64 bytes: a call, then a chain of short jumps.
"""
import os
import random
import statistics
import struct
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

TEXT, FUNCTION_SIZE, CALL_SIZE, JUMPS = 0x401000, 64, 5, 16
MMAP2, SAMPLE, ATTR, USER, CONTEXT_USER = 10, 9, 64, 2, 2**64 - 512
IP_TID_TIME, CALLCHAIN, BRANCH_STACK, ANY_BRANCH = 7, 1 << 5, 1 << 11, 8


@dataclass(frozen=True)
class Job:
    samples: int = 100_000
    functions: int = 1000
    sampled_functions: int = 1000
    processes: int = 1
    mappings: int = 1  # of each process
    recordings: int = 1
    depth: int = 0
    has_branches: bool = True


def tenfold(job: Job, *fields: str) -> tuple[Job, Job]:
    return job, replace(job, **{field: 10 * getattr(job, field) for field in fields})


MANY_FUNCTIONS = Job(functions=10_000, sampled_functions=10_000)
PAIRS = {
    "samples": tenfold(Job(), "samples"),
    "distinct addresses": tenfold(Job(functions=50_000, sampled_functions=5000), "sampled_functions"),
    "processes": tenfold(Job(processes=10_000), "processes"),
    "mappings": tenfold(Job(mappings=30_000), "mappings"),
    "recordings": tenfold(Job(samples=1000, recordings=100), "recordings"),
    "functions": tenfold(MANY_FUNCTIONS, "functions", "sampled_functions"),
    "functions, with plain samples": tenfold(
        replace(MANY_FUNCTIONS, has_branches=False), "functions", "sampled_functions"
    ),
    "stack depth": tenfold(Job(samples=20_000, depth=50), "depth"),
}


def make_program(functions: int) -> None:
    body = "call f0\n" + "nop\njmp 1f\n1:\n" * JUMPS + "ret\n"
    text = "".join(f".type f{i}, @function\nf{i}:\n{body}.size f{i}, . - f{i}\n.p2align 6\n" for i in range(functions))
    Path("app.s").write_text(f".globl f0\n{text}")
    subprocess.run(f"cc -g -nostdlib -static -Wl,-ef0,-Ttext={TEXT:#x} app.s -o app".split(), check=True)


def record(kind: int, *words: int, tail: bytes = b"") -> bytes:
    return struct.pack(f"IHH{len(words)}Q", kind, USER, 8 + 8 * len(words) + len(tail), *words) + tail


def make_recording(job: Job) -> None:
    fields = IP_TID_TIME | (CALLCHAIN if job.depth else 0) | (BRANCH_STACK if job.has_branches else 0)
    parts = [b"PERFILE2" + struct.pack("Q", 16), record(ATTR, 80 << 32, 0, 1000, fields, 0, 0, 0, 0, 0, ANY_BRANCH)]
    for pid in range(1, job.processes + 1):
        for index in range(job.mappings):
            start, name = (TEXT, b"/app") if index == 0 else (index << 32, b"/lib%d.so" % index)
            parts.append(record(MMAP2, pid, start, 1 << 28, 0x1000, 0, 0, 0, 5, tail=name.ljust(16, b"\0")))
    chance = random.Random(1)
    callers = [TEXT + FUNCTION_SIZE * chance.randrange(job.sampled_functions) + CALL_SIZE for _ in range(job.depth)]
    for index in range(job.samples):
        first = TEXT + FUNCTION_SIZE * chance.randrange(job.sampled_functions) + CALL_SIZE
        words = [first + 3 * JUMPS, 1 + index * job.processes // job.samples, index + 1]
        if job.depth:
            words += [job.depth + 2, CONTEXT_USER, words[0], *callers]
        if job.has_branches:
            words.append(JUMPS)
            for block in range(first + 3 * (JUMPS - 1), first - 1, -3):
                words += [block + 1, block + 3, 0]
        parts.append(record(SAMPLE, *words))
    Path("app.data").write_bytes(b"".join(parts))


def measure(pgen: Path, job: Job) -> tuple[float, float]:
    """Milliseconds and megabytes."""
    make_program(job.functions)
    make_recording(job)
    command: list[str | Path] = [pgen, "-q", "--format=extbinary", "app", *["app.data"] * job.recordings]
    subprocess.run(["/usr/bin/time", "-f", "%M", "-o", "peak", *command], check=True)
    times = []
    for _ in range(7):
        start = time.perf_counter()
        subprocess.run(command, check=True)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times), int(Path("peak").read_text()) / 1000


def main() -> None:
    pgen, folder = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    print("| Ten times the | From | Time, ms | Factor | Memory, MB |\n|---|--:|--:|--:|--:|")
    for name, (small, large) in PAIRS.items():
        size = next(value for field, value in vars(small).items() if value != getattr(large, field))
        (time_1, memory_1), (time_10, memory_10) = measure(pgen, small), measure(pgen, large)
        times = f"{time_1:.0f} to {time_10:.0f} | {time_10 / time_1:.1f}"
        print(f"| {name} | {size:,} | {times} | {memory_1:.0f} to {memory_10:.0f} |", flush=True)


main()
