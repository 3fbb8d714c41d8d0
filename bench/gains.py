"""gains.py PGEN FOLDER [PROGRAM|METHOD]...: how much run time each kind of profile saves, as Markdown tables.

A program is trained on one input and timed on another. A round runs all its builds in turn, several times over, and
keeps each one's best time, as a busy host only ever adds time. The rounds take the link orders in turn. A gain is
against the same round's build without a profile.
"""
import math
import random
import re
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gain_programs import LAYOUTS, Program, build, digest, program, record, run, seconds

PROGRAMS = ["duktape", "stb", "json", "as", "regex"]  # regex had no part in any tuning
ROUNDS, RUNS_PER_ROUND = 3 * LAYOUTS, 8
LINES = "-gline-tables-only -fdebug-info-for-profiling -funique-internal-linkage-names"
PROBES = f"{LINES} -fpseudo-probe-for-profiling"
FRAMES = "-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer"
FLOW_SENSITIVE = f"{LINES} -mllvm -enable-fs-discriminator -mllvm -improved-fs-discriminator"
BOLT = "-reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -split-all-cold"


@dataclass
class Result:
    binaries: list[Path]
    profile: Path | None = None  # if it can be compared with the one from branch stacks


@dataclass
class Lab:
    pgen: Path
    root: Path
    program: Program

    def build(self, flags: str, compiler: str = "clang") -> list[Path]:
        return build(self.program, self.root, compiler, flags)

    def keep(self, suffix: str) -> Path:
        """Names the newest profile by its contents, so that equal profiles share a build."""
        newest = self.root / "newest"
        return newest.rename(self.root / f"{digest(str(newest))}.{suffix}")

    def convert(self, binary: Path, kind: str, options: str = "") -> Path:
        run(self.pgen, record(self.program, binary, kind), binary, *options.split(), "-o", self.root / "newest")
        return self.keep("profile")

    def plain(self, flags: str = LINES, compiler: str = "clang") -> Result:
        return Result(self.build(flags, compiler))

    def instrumented(self, use: str = "") -> Result:
        binary = self.build(f"-fprofile-generate={self.root}/{self.program.name}-raw")[0]
        profile = binary.with_name("profdata")
        if not profile.exists():
            run(binary, *self.program.training.split())
            run("llvm-profdata-22", "merge", self.root / f"{self.program.name}-raw", "-o", profile)
        return Result(self.build(f"{use} -fprofile-use={profile}".strip()))

    def by_peer(self) -> Result:
        binary = self.build(LINES)[0]
        inputs = f"--perfdata={record(self.program, binary, 'branches')}", f"--binary={binary}"
        run("llvm-profgen-22", *inputs, "--format=text", f"--output={self.root}/newest")
        profile = self.keep("profile")
        return Result(self.build(f"{LINES} -fprofile-sample-use={profile}"), profile)

    def sampled(self, kind: str, flags: str = LINES, use: str = "", options: str = "--format=text") -> Result:
        profile = self.convert(self.build(flags)[0], kind, options)
        return Result(self.build(f"{flags} {use} -fprofile-sample-use={profile}"), profile if flags == LINES else None)

    def with_contexts(self) -> Result:
        profile = self.convert(self.build(f"{PROBES} {FRAMES}")[0], "branches-g")
        return Result(self.build(f"{PROBES} -fprofile-sample-use={profile}"))

    def timer_with_chains(self) -> Result:
        profile = self.convert(self.build(f"{LINES} {FRAMES}")[0], "timer-g", "--format=text")
        return Result(self.build(f"{LINES} -fprofile-sample-use={profile}"), profile)

    def again(self, first: Result, flags: str = LINES) -> Result:
        return Result(self.build(f"{flags} -fprofile-sample-use={self.convert(first.binaries[0], 'branches')}"))

    def by_gcc(self, kind: str) -> Result:
        profile = self.convert(self.build("-g", "gcc")[0], kind)
        return Result(self.build(f"-g -fauto-profile={profile}", "gcc"))

    def bolted(self, before: Result, kind: str) -> Result:
        profile = self.convert(before.binaries[0], kind, "--format=bolt")
        binaries = [binary.with_suffix(f".{profile.stem}") for binary in before.binaries]
        for source, binary in zip(before.binaries, binaries):
            if not binary.exists():
                run("llvm-bolt-22", source, "-o", binary, f"-data={profile}", *BOLT.split())
        return Result(binaries)


PLAIN, PLAIN_GCC, BRANCHES = "clang", "gcc", "branches"
METHODS: dict[str, Callable[[Lab], Result]] = {
    "instrumentation": Lab.instrumented,
    "llvm-profgen": Lab.by_peer,
    BRANCHES: lambda lab: lab.sampled("branches"),
    "timer": lambda lab: lab.sampled("timer"),
    "timer-g": Lab.timer_with_chains,
    "bolt-branches": lambda lab: lab.bolted(lab.plain(), "branches"),
    "bolt-timer": lambda lab: lab.bolted(lab.plain(), "timer"),
    "gcc-branches": lambda lab: lab.by_gcc("branches"),
    "gcc-timer": lambda lab: lab.by_gcc("timer"),
    "accurate": lambda lab: lab.sampled("branches", use="-fprofile-sample-accurate"),
    "no-inference": lambda lab: lab.sampled("branches", use="-fno-sample-profile-use-profi"),
    "ext-tsp": lambda lab: lab.sampled("branches", use="-mllvm -enable-ext-tsp-block-placement"),
    "thin-lto": lambda lab: lab.sampled("branches", use="-flto=thin"),
    "thin-lto-alone": lambda lab: lab.plain(f"{LINES} -flto=thin"),
    "thin-lto-instrumented": lambda lab: lab.instrumented("-flto=thin"),
    "probes": lambda lab: lab.sampled("branches", PROBES, options=""),
    "contexts": Lab.with_contexts,
    "second-round": lambda lab: lab.again(lab.sampled("branches")),
    "flow-sensitive": lambda lab: lab.again(lab.sampled("branches", FLOW_SENSITIVE, options=""), FLOW_SENSITIVE),
    "then-bolt": lambda lab: lab.bolted(lab.sampled("branches"), "branches"),
}


def similarity(profile: Path, reference: Path) -> float:
    report = run("llvm-profdata-22", "overlap", "--sample", reference, profile)
    return float(re.findall(r"Whole program profile similarity: ([\d.]+)%", report)[0])


def time_all(subject: Program, results: dict[str, Result]) -> dict[str, list[float]]:
    times = {name: [math.inf] * ROUNDS for name in results}
    outputs = set()
    chance = random.Random(1)
    for _ in range(RUNS_PER_ROUND):  # outermost, so that no round falls wholly in a busy spell
        for index in range(ROUNDS):
            for name in chance.sample(list(results), len(results)):
                taken, output = seconds(subject, results[name].binaries[index % LAYOUTS])
                times[name][index] = min(times[name][index], taken)
                outputs.add(output)
    if len(outputs) > 1:
        raise SystemExit(f"the builds of {subject.name} disagree in their output")
    return times


def measure(lab: Lab, methods: list[str]) -> dict[str, tuple[float, str]]:
    """For each method, its median share of the plain build's time, and its cell of the table."""
    results = {name: METHODS[name](lab) for name in methods} | {PLAIN: lab.plain()}
    if any(name.startswith("gcc") for name in methods):
        results[PLAIN_GCC] = lab.plain("-g", "gcc")
    reference = lab.convert(lab.plain().binaries[0], "branches", "--format=text")
    times = time_all(lab.program, results)
    cells = {}
    for name in methods:
        shares = [ours / plain for ours, plain in zip(times[name], times[PLAIN_GCC if "gcc" in name else PLAIN])]
        low, median, high = statistics.quantiles(shares, n=4)
        profile = results[name].profile
        likeness = f", {similarity(profile, reference):.0f}% alike" if profile and profile != reference else ""
        cells[name] = median, f"{1 - median:.1%} ({100 * (1 - high):.1f} to {100 * (1 - low):.1f}){likeness}"
    return cells


def main() -> None:
    pgen, folder, *names = sys.argv[1:]
    if set(names) - {*PROGRAMS, *METHODS}:
        sys.exit(f"the programs are: {', '.join(PROGRAMS)}\nthe methods are: {', '.join(METHODS)}")
    programs = [name for name in PROGRAMS if name in names] or PROGRAMS
    methods = [name for name in METHODS if name in names] or list(METHODS)
    root = Path(folder).resolve()
    root.mkdir(parents=True, exist_ok=True)
    columns = []
    for name in programs:
        columns.append(measure(Lab(Path(pgen).resolve(), root, program(name, root)), methods))
        print(f"{name}:", *(f"{key} {cell}" for key, (_, cell) in columns[-1].items()), sep="\n  ", file=sys.stderr)
    print(f"| Profile | Mean | {' | '.join(programs)} |\n|---|--:|{'---|' * len(programs)}")
    for name in methods:
        mean = 1 - statistics.geometric_mean(column[name][0] for column in columns)
        print(f"| {name} | {mean:.1%} | {' | '.join(column[name][1] for column in columns)} |")


if __name__ == "__main__":
    main()
