"""compare.py PGEN CORPUS [ROW]...: times pgen and its peers side by side, and prints a Markdown table.

Each time is the median of interleaved runs of the whole process, with a warm page cache. Memory is the peak resident
size, mapped pages included. The last column compares the two tools' output in a text format.
"""
import os
import re
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 3
QUICK_RUNS_PER_ROUND = 5  # of a command that takes under a second
EVICT = "dd if=js-huge.data iflag=nocache count=0"


@dataclass
class Row:
    name: str
    case: str  # of make-corpus
    ours: str
    theirs: str
    text_option: str = "--format=text"  # empty if the outputs are not to be compared
    is_unordered: bool = False  # they are compared as sets of lines


def profgen(name: str, binary: str, case: str) -> Row:
    return Row(
        name,
        case,
        f"pgen {name}.data {binary} --format=extbinary -o ours",
        f"llvm-profgen-22 --perfdata={name}.data --binary={binary} --output=theirs",
    )


def contexts(name: str, recording: str, binary: str, options: str = "") -> Row:
    """The peer gets ready-made text. Its output differs, as it drops samples in prologues and epilogues."""
    stem = recording.split(".")[0]
    return Row(
        name,
        stem,
        f"pgen {recording} {binary} {options} -o ours",
        f"llvm-profgen-22 --perfscript={stem}.script --binary={binary} {options} --output=theirs",
        "",
    )


def bolt(name: str, binary: str, options: str = "") -> Row:
    ours, theirs = f"pgen {name}.data {binary} --format=bolt", f"perf2bolt-22 {binary} -p {name}.data {options}"
    return Row(f"{name}-bolt", binary, f"{ours} -o ours", f"{theirs} -o theirs", "", is_unordered=True)


ROWS = [
    profgen("js", "js", "js"),
    profgen("js-arm", "js-arm", "js-arm"),
    profgen("js-gcc", "js-gcc", "js-gcc"),
    profgen("gold", "gold", "gold"),
    profgen("gold-short", "gold", "gold"),
    profgen("js-large", "js", "js-large"),
    Row("js-large-floor", "js-large", "pgen js-large.data js -o ours", "./floor js-large.data", ""),
    replace(profgen("ceph", "libceph-common.so.2", "ceph"), text_option=""),
    Row("js-huge", "js-huge", "pgen js-huge.data js -o ours", "cat js-huge.data", ""),
    Row("js-huge-cold", "js-huge", f"{EVICT} && pgen js-huge.data js -o ours", f"{EVICT} && cat js-huge.data", ""),
    Row("tiny", "tiny", "pgen tiny.data tiny -o ours", "./empty", ""),
    replace(bolt("js-large", "js"), case="js-large"),
    bolt("js", "js"),
    bolt("js-arm", "js-arm"),
    bolt("js-gcc", "js-gcc"),
    bolt("js-ip", "js", "-ba"),
    bolt("gold", "gold"),
    bolt("gold-short", "gold"),
    Row(
        "js-gcc-gcov",
        "js-gcc",
        "pgen js-gcc.data js-gcc -o ours",
        "pgen js-gcc.data js-gcc --format=extbinary -o theirs",
        "",
    ),
    contexts("js-cs", "js-cs.data", "js-cs"),
    contexts("js-cs-lines", "js-cs.data", "js-cs", "--use-dwarf-correlation"),
    contexts("js-cs-script", "js-cs.script", "js-cs"),
    contexts("gold-probes", "gold-probes.data", "gold-probes"),
    contexts("gold-cs-lines", "gold-cs.data", "gold"),
    Row(
        "js-piped",
        "js-stored",
        "cat js-pipe.data | pgen - js -o ours",
        "llvm-profgen-22 --perfdata=js.data --binary=js --output=theirs",
    ),
    Row(
        "js-compressed",
        "js-stored",
        "pgen js-z.data js -o ours",
        "llvm-profgen-22 --perfdata=js-z.data --binary=js --output=theirs",
    ),
    Row("js-compressed against zstd -d", "js-stored", "pgen js-z.data js -o ours", "zstd -qdc js-z.zst", ""),
    Row(
        "js-10000-processes",
        "js-stored",
        "pgen js-many.data js -o ours",
        "llvm-profgen-22 --perfdata=js.data --binary=js --output=theirs",
    ),
    Row(
        "vtables",
        "vtables",
        "pgen vtables-branches.data vtables-loads.data vtables -o ours",
        "perf report -D -i vtables-loads.data >vtables-loads.txt && llvm-profgen-22 --binary=vtables "
        "--perfdata=vtables-branches.data --data-access-perftrace=vtables-loads.txt --output=theirs",
    ),
    Row(
        "gold-heap",
        "gold-heap",
        "pgen gold-heap.memprofraw gold-heap -o ours",
        "llvm-profdata-22 merge gold-heap.memprofraw --profiled-binary=gold-heap --memprof-version=4 -o theirs",
        "",
    ),
]


FORMATS = ["extbinary", "text", "binary", "gcc", "bolt", "bolt-preagg", "order", "fleet", "counts"]
REPORTS = ["", "--json", "--function=Icf::find_identical_sections", "--html=page.html", "--against=gold-short.data"]
CODE = "gold-short.data gold", "gold.data gold"
LOADS = "shapes-pie.data shapes-pie", "vtables-loads.data vtables"
# Each has a small and a large input, and no peer.
COMMANDS = {
    **{f"--format={name}": CODE for name in FORMATS},
    **{f"--format={name}": LOADS for name in ("memprof", "memprof-yaml")},
    **{f"report {option}".strip(): CODE for option in REPORTS},
    **{command: ("gold-short.data", "gold.data") for command in ("show", "show --json")},
}
SERIAL_ROWS = ["js-huge", "js-large", "js", "gold", "gold-short", "gold-bolt", "js-cs", "ceph"]


def run(command: str, *prefix: str) -> float:
    words = ["sh", "-c", command] if set(command) & set("|>&") else shlex.split(command)
    start = time.perf_counter()
    subprocess.run([*prefix, *words], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def megabytes(command: str) -> float:
    run(command, "/usr/bin/time", "-f", "%M", "-o", "peak")
    return int(Path("peak").read_text()) / 1000


def measure(row: Row) -> str:
    our_memory = megabytes(row.ours)
    their_memory = megabytes(row.theirs)
    ours: list[float] = []
    theirs: list[float] = []
    for _ in range(ROUNDS):
        for command, times in (row.theirs, theirs), (row.ours, ours):
            times.append(run(command))
            times += [run(command) for _ in range(QUICK_RUNS_PER_ROUND - 1) if times[0] < 1]
    verdict = ""
    if row.text_option:
        run(f"{row.ours} {row.text_option}")
        run(f"{row.theirs} {row.text_option}")
        verdict = "same" if Path("ours").read_bytes() == Path("theirs").read_bytes() else "DIFFERENT"
    if row.is_unordered:
        our_lines, their_lines = (set(Path(name).read_bytes().splitlines()) for name in ("ours", "theirs"))
        differing = len(our_lines ^ their_lines)
        verdict = f"{differing} of {len(their_lines):,} differ" if differing else "same"
    our_time, their_time = statistics.median(ours), statistics.median(theirs)
    return (
        f"| {row.name} | {our_time * 1000:.1f} ms | {their_time * 1000:.1f} ms | {their_time / our_time:.2f} | "
        f"{our_memory:.0f} MB | {their_memory:.0f} MB | {our_memory / their_memory:.0%} | {verdict} |"
    )


def measure_command(command: str) -> str:
    cells = [f"`{command}`"]
    for operands in COMMANDS[command]:
        line = f"pgen {command} {operands}"
        memory = megabytes(line)
        cells.append(f"{1000 * statistics.median(run(line) for _ in range(15)):.0f} ms | {memory:.0f} MB")
    return f"| {' | '.join(cells)} |"


def seconds_alone(command: str) -> float:
    """How long no two of the process's threads are running."""
    run(f"perf record -q -N -e dummy --switch-events -o threads.data -- {command}")
    events = subprocess.getoutput(
        "perf script -i threads.data --show-task-events --show-switch-events --ns -F tid,time"
    )
    running: set[str] = set()
    alone, before = 0.0, 0.0
    for thread, now, event in re.findall(r"(\d+) +([\d.]+): PERF_RECORD_(COMM exec|SWITCH IN|SWITCH OUT|EXIT)", events):
        alone += float(now) - before if before and len(running) < 2 else 0
        running = running | {thread} if event in ("COMM exec", "SWITCH IN") else running - {thread}
        before = float(now)
    return alone


def measure_serial_share(row: Row) -> str:
    whole, serial = (statistics.median(seconds_alone(f"{row.ours} -j{jobs}") for _ in range(7)) for jobs in (1, 2))
    return f"| {row.name} | {whole * 1000:.0f} ms | {serial * 1000:.0f} ms | {serial / whole:.1%} |"


def print_table(heading: str, lines: Iterable[str]) -> None:
    for index, line in enumerate(lines):
        if index == 0:
            print(f"\n| {heading} |\n|---|{'--:|' * heading.count('|')}")
        print(line, flush=True)


def main() -> None:
    pgen, corpus, *names = sys.argv[1:]
    known = [row.name for row in ROWS] + ["commands", "serial"]
    if set(names) - set(known):
        sys.exit("the rows are: " + ", ".join(known))
    names = names or known
    rows = [row for row in ROWS if row.name in names]
    serial_rows = [row for row in ROWS if row.name in SERIAL_ROWS and "serial" in names]
    commands = list(COMMANDS) if "commands" in names else []
    cases = [row.case for row in rows + serial_rows] + (["gold", "shapes", "vtables"] if commands else [])
    os.environ["PATH"] = f"{Path(pgen).resolve().parent}:{os.environ['PATH']}"
    subprocess.run([HERE / "make-corpus", corpus, *cases], check=True)
    os.chdir(corpus)
    print_table("Input | pgen | Peer | Times faster | pgen memory | Peer memory | Share | Output", map(measure, rows))
    print_table("Command | Small | Memory | Large | Memory", map(measure_command, commands))
    print_table("Input | One thread | Serial part | Share", map(measure_serial_share, serial_rows))


main()
