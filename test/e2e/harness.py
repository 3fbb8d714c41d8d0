"""Builds and records real programs, runs pgen and its peers, and reports in TAP."""
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import traceback
import unittest
from itertools import zip_longest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "test/e2e/programs"
WORKLOADS = ROOT / "bench/workloads"
SIMPMU = ROOT / "test/simpmu/simpmu"
PGEN = os.environ["PGEN"]
CACHE = Path(os.environ["PGEN_TEST_CACHE"])

CLANG = "clang-22 -O2 -fdebug-info-for-profiling -Wl,--build-id"
VECTORS = f"{PROGRAMS}/vectors.c {PROGRAMS}/vectors_more.c"
INDEX = f"{PROGRAMS}/index.cpp {PROGRAMS}/index_more.cpp"
DUKTAPE = f"-I/usr/share/duktape {WORKLOADS}/js.c /usr/share/duktape/duktape.c -lm"


def missing(what):
    """CI installs everything, so there a missing peer is a failure."""
    if os.environ.get("CI"):
        raise AssertionError(f"{what} is missing")
    raise unittest.SkipTest(f"{what} is missing")


def need(*tools):
    for tool in tools:
        if not shutil.which(tool) and not Path(tool).exists():
            missing(tool)


def run(command, folder, check=True):
    need(shlex.split(command)[0])
    result = subprocess.run(
        command, shell=True, cwd=folder, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL
    )
    if (check and result.returncode != 0) or "Sanitizer" in result.stderr:
        raise AssertionError(f"{command} failed with {result.returncode}:\n{result.stderr}")
    return result


def prepared(*commands):
    """The folder in which `commands` have run. It is kept, and shared by every build of pgen."""
    sources = [path for folder in (PROGRAMS, WORKLOADS, SIMPMU.parent) for path in sorted(folder.iterdir())]
    sources.append(PROGRAMS.parent / "peer_script.py")
    key = repr(commands).encode() + b"".join(path.read_bytes() for path in sources if path.is_file())
    folder = CACHE / hashlib.sha256(key).hexdigest()[:16]
    if not (folder / "done").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for command in commands:
            run(command, folder)
        (folder / "done").touch()
    return folder


def recorded(*build, arguments="", options="branches=101"):
    """A folder with `app`, which the commands build, and its branch stacks in app.data."""
    need("qemu-x86_64")
    if any("aarch64" in command for command in build):
        need("/usr/aarch64-linux-gnu/lib/crt1.o")
    if any("duktape" in command for command in build):
        need("/usr/share/duktape/duktape.c")
    return prepared(*build, f"{SIMPMU} out=app.data {options} -- ./app {arguments}")


def functions(profile):
    """The totals of a text profile's top-level functions."""
    return {name: int(total) for name, total in re.findall(r"^(\S.*):(\d+):\d+$", profile, re.MULTILINE)}


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="pgen-test.")))

    def run_here(self, command, check=True):
        return run(command, self.folder, check)

    def use(self, folder):
        """Works on a copy of a prepared folder."""
        shutil.copytree(folder, self.folder, dirs_exist_ok=True)

    def pgen(self, arguments="app.data app"):
        return self.run_here(f"{PGEN} {arguments} --format=text -o -").stdout

    def peer(self, arguments="--perfdata=app.data --binary=app"):
        need("perf")
        self.run_here(f"llvm-profgen-22 {arguments} --format=text --output=peer.txt")
        return (self.folder / "peer.txt").read_text()

    def assert_same(self, ours, theirs):
        self.assertTrue(theirs, "the expected profile is empty")
        for number, (our_line, their_line) in enumerate(zip_longest(ours.split("\n"), theirs.split("\n")), 1):
            self.assertEqual(our_line, their_line, f"on line {number}")

    def assert_refused(self, arguments, *parts):
        before = set(self.folder.iterdir())
        result = self.run_here(f"{PGEN} {arguments}", check=False)
        for part in parts:
            self.assertIn(part, result.stderr)
        self.assertEqual((result.returncode, set(self.folder.iterdir())), (1, before))


def cases(table):
    """Turns a method into one test for each row of `table`, which maps a name to the method's arguments."""

    class Expander:
        def __init__(self, method):
            self.method = method

        def __set_name__(self, owner, name):
            for label, row in table.items():
                arguments = row if isinstance(row, tuple) else (row,)
                setattr(owner, f"test_{name}_{label}", lambda case, given=arguments: self.method(case, *given))

    return Expander


class TapResult(unittest.TestResult):
    def report(self, status, test, note=""):
        print(f"{status} {self.testsRun} - {test.id().split('.test_')[-1]}{note}", flush=True)

    def addSuccess(self, test):
        self.report("ok", test)

    def addSkip(self, test, reason):
        self.report("ok", test, f" # SKIP {reason}")

    def addFailure(self, test, error):
        self.report("not ok", test)
        traceback.print_exception(*error)

    addError = addFailure


def main():
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{word}*" for word in sys.argv[1:]] or None
    tests = loader.loadTestsFromModule(sys.modules["__main__"])
    print(f"1..{tests.countTestCases()}")
    tests.run(TapResult())
