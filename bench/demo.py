"""demo.py PGEN FOLDER: records Duktape, rebuilds it with pgen's profile, and times both builds."""
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
SCRIPT = f"{HERE}/workloads/mix.js"
BUILD = [
    "clang-22",
    "-O2",
    "-gline-tables-only",
    "-fdebug-info-for-profiling",
    "-I/usr/share/duktape",
    f"{HERE}/workloads/js.c",
    "/usr/share/duktape/duktape.c",
    "-lm",
]
ROUNDS = 11


def step(*command: str) -> None:
    print("\n$", *(word.replace(f"{HERE.parent}/", "") for word in command), flush=True)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def recorder() -> list[str]:
    """Branch stacks if the CPU has them, else the timer, else the simulated PMU."""
    for options in (["-b", "-e", "cycles:u"], ["-e", "cpu-clock:u"]):
        perf = ["perf", "record", "-q", "-N", "-F", "20000", *options, "-o", "perf.data"]
        if subprocess.run([*perf, "true"], capture_output=True).returncode == 0:
            return [*perf, "./js", SCRIPT, "600"]
    print("\nperf may not record here, so a simulated PMU stands in for it.")
    return [f"{HERE.parent}/test/simpmu/simpmu", "out=perf.data", "branches=4001", "--", "./js", SCRIPT, "100"]


def seconds(program: str) -> float:
    start = time.perf_counter()
    subprocess.run([program, SCRIPT, "60"], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    pgen, folder = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    step(*BUILD, "-o", "js")
    step(*recorder())
    step(str(pgen), "perf.data", "./js")
    step(*BUILD, "-flto=thin", "-fuse-ld=lld", "-fprofile-sample-use=js.prof", "-o", "js-tuned")
    rounds = [(seconds("./js"), seconds("./js-tuned")) for _ in range(ROUNDS)]
    before, after = (statistics.median(times) for times in zip(*rounds))
    print(
        f"\n{before:.3f} s without the profile, {after:.3f} s with it: a speed-up of {before / after:.2f} times "
        f"(medians of {ROUNDS} interleaved runs)"
    )


main()
