"""The programs whose speed-ups gains.py measures, and how to build, record and time them."""
import hashlib
import os
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCES = HERE / "gains"
LAYOUTS = 3
TIMER_SECONDS = 5
COMPILERS = {"clang": ("clang-22", "clang++-22"), "gcc": ("gcc", "g++")}


@dataclass
class Unit:
    folder: Path
    arguments: list[str]


@dataclass
class Program:
    name: str
    units: list[Unit]
    libraries: str
    training: str  # its arguments
    timing: str
    is_cxx: bool = False
    branch_period: int = 4001


def run(*command: str | Path, folder: Path | None = None) -> str:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if result.returncode != 0:
        raise SystemExit(f"{shlex.join(map(str, command))} failed:\n{result.stderr}")
    return result.stdout


def assembler(root: Path) -> Program:
    tree = root / "as"
    if not (tree / "time.s").exists():
        run(SOURCES / "prepare-as", tree)
    linked = set(re.findall(r"(?m)^(?:\(.*/lib(\w+)\.a\)|config/)?([\w-]+\.o)$", (tree / "linked").read_text()))
    units = {}
    for line in (tree / "all-commands").read_text().splitlines():
        folder, *words = line.split("\t")
        part = "" if folder.endswith("/gas") else Path(folder).name.removeprefix("lib")
        output = Path(words[words.index("-o") + 1]).name if "-o" in words[:-1] else ""
        if "-c" in words and (part, output) in linked:
            kept = [word for word in words if word.startswith(("-D", "-I")) or word.endswith(".c")]
            units[part, output] = Unit(Path(folder), kept)
    training, timing = (f"-o /dev/null {tree}/{name}.s" for name in ("train", "time"))
    return Program("as", list(units.values()), "-lz -ldl", training, timing, branch_period=251)


def program(name: str, root: Path) -> Program:
    def units(*sources: str) -> list[Unit]:
        return [Unit(HERE, shlex.split(source)) for source in sources]

    if name == "as":
        return assembler(root)
    codes, licences = "/usr/share/iso-codes/json", "/usr/share/common-licenses"
    duktape = units("-I/usr/share/duktape workloads/js.c", "/usr/share/duktape/duktape.c")
    stb = units(
        "gains/codec.c",
        "-xc -DSTB_IMAGE_IMPLEMENTATION /usr/include/stb/stb_image.h",
        "-xc -DSTB_IMAGE_WRITE_IMPLEMENTATION /usr/include/stb/stb_image_write.h",
    )
    json, regex = units("gains/json.cpp"), units("gains/regex.cpp")
    return {
        "duktape": Program(name, duktape, "-lm", f"{HERE}/workloads/mix.js 50", f"{SOURCES}/ledger.js 40"),
        "stb": Program(name, stb, "-lm", "1 8", "22 3", branch_period=2003),
        "json": Program(name, json, "", f"{codes}/iso_639-3.json 12", f"{codes}/iso_3166-2.json 8", True),
        "regex": Program(name, regex, "", f"{licences}/GPL-3 20", f"{licences}/GFDL-1.3 12", True),
    }[name]


def digest(*parts: str) -> str:
    """Of the words, and of the files that they name."""
    files = [Path(word.split("=")[-1]) for part in parts for word in part.split()]
    contents = b"".join(file.read_bytes() for file in files if file.is_absolute() and file.is_file())
    return hashlib.sha256(repr(parts).encode() + contents).hexdigest()[:12]


def build(program: Program, root: Path, compiler: str, flags: str) -> list[Path]:
    """The same objects, linked in several orders. A build is kept until its flags or its profile change."""
    folder = root / f"{program.name}-{digest(compiler, flags)}"
    binaries = [folder / f"app{layout}" for layout in range(LAYOUTS)]
    if not binaries[-1].exists():
        folder.mkdir(parents=True, exist_ok=True)
        command = [COMPILERS[compiler][program.is_cxx], "-O2", "-w", "-ffunction-sections", *flags.split()]
        objects = [folder / f"{index}.o" for index in range(len(program.units))]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            compiles = [
                pool.submit(run, *command, "-c", *unit.arguments, "-o", path, folder=unit.folder)
                for unit, path in zip(program.units, objects)
            ]
        for compiled in compiles:
            compiled.result()
        for layout, binary in enumerate(binaries):
            options = f"-Wl,--build-id,-q,-z,keep-text-section-prefix,--shuffle-sections=.text*={layout + 1}"
            run(*command, "-fuse-ld=lld", options, *objects, *program.libraries.split(), "-o", binary)
    return binaries


def record(program: Program, binary: Path, kind: str) -> Path:
    """`kind` is timer or branches, perhaps with "-g" for call chains."""
    recording = binary.with_name(f"{kind}.data")
    if not recording.exists():
        partial = recording.with_suffix(".part")
        if kind.startswith("timer"):
            loop = f"while ((SECONDS < {TIMER_SECONDS})); do {binary} {program.training}; done"
            run(
                *f"perf record {kind.removeprefix('timer')} -q -N -e cpu-clock:u -F 20000 -o".split(),
                partial,
                "bash",
                "-c",
                loop,
            )
        else:
            options = [f"out={partial}", f"branches={program.branch_period}"] + ["callchain=on"] * ("-g" in kind)
            run(HERE.parent / "test/simpmu/simpmu", *options, "--", binary, *program.training.split())
        partial.rename(recording)
    return recording


def seconds(program: Program, binary: Path) -> tuple[float, bytes]:
    """The CPU time of one run, and its output."""
    with subprocess.Popen([binary, *program.timing.split()], stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{binary} failed")
    return usage.ru_utime + usage.ru_stime, output
