"""Real `perf record`, with the timer that every machine has. `perf script` says where each sample fell."""
import collections
import json
import re
import unittest

from harness import CLANG, DUKTAPE, PGEN, PROGRAMS, WORKLOADS, Case, cases, functions, main, prepared, recorded

RECORD = "perf record -q -N -e cpu-clock:u -c 200000"
WORK = "./app ./library.so"


class RealPerf(Case):
    def setUp(self):
        super().setUp()
        if self.run_here(f"{RECORD} -o /dev/null true", check=False).returncode != 0:
            raise unittest.SkipTest("perf may not record here")
        self.use(
            prepared(
                f"{CLANG} -g {PROGRAMS}/processes.c -o app",
                f"{CLANG} -g -fuse-ld=lld -DLIBRARY -fPIC -shared {PROGRAMS}/processes.c -o library.so",
            )
        )

    def expected(self, binary, script="perf script -i app.data"):
        """The profile of the samples as perf lists them, in a counts file."""
        starts = {
            name: int(start, 16) for start, name in re.findall(r"(\w+) T (\w+)", self.run_here(f"nm {binary}").stdout)
        }
        listing = self.run_here(f"{script} -G -F ip,sym,symoff,dso").stdout
        hits = collections.Counter(
            starts[name] + int(offset, 16)
            for name, offset in re.findall(rf"(\w+)\+0x(\w+) \(.*/{binary}\)", listing)
            if name in starts
        )
        runs = "".join(f"{address:x}-{address:x}:{count}\n" for address, count in hits.items())
        (self.folder / "hits").write_text(f"{len(hits)}\n{runs}0\n")
        return self.pgen(f"hits --use-offset=0 {binary}")

    @cases(
        {
            "no_option": "",
            "data_mappings": "-d",
            "call_chains": "--call-graph fp",
            "copied_stacks": "--call-graph dwarf,512",
            "compression": "-z",
            "threads": "--threads",
            "build_ids_in_mappings": "--buildid-mmap",
        }
    )
    def forks_threads_exec_and_dlopen_with(self, options):
        self.run_here(f"{RECORD} {options} -o app.data {WORK}")
        self.run_here(f"{PGEN} app.data app library.so --format=text")
        profile = (self.folder / "app.prof").read_text()
        self.assertLessEqual({"in_child", "in_thread", "in_copy", "in_parent"}, set(functions(profile)))
        self.assert_same(profile, self.expected("app"))
        self.assert_same((self.folder / "library.so.prof").read_text(), self.expected("library.so"))

    def test_inferred_counts_resemble_those_of_branch_stacks(self):
        script = f"{WORKLOADS}/mix.js"
        build = f"{CLANG} -g -fuse-ld=lld -gline-tables-only {DUKTAPE} -o app"
        self.use(recorded(build, arguments=f"{script} 10", options="branches=1009"))
        self.run_here(f"{RECORD} -c 50000 -o timer.data ./app {script} 500")
        self.run_here(f"{PGEN} app.data app -o true.prof && {PGEN} timer.data app -o inferred.prof")
        overlap = self.run_here("llvm-profdata-22 overlap --sample true.prof inferred.prof").stdout
        self.assertGreater(float(re.search(r"profile similarity: ([\d.]+)", overlap)[1]), 70)  # 52 without inference

    def test_call_chains_give_indirect_targets(self):
        self.run_here(f"{CLANG} -g -O0 {PROGRAMS}/dispatch.c -o dispatch")
        self.run_here(f"{RECORD} -c 50000 -g -o app.data ./dispatch {'1 ' * 500}")
        self.assertRegex(self.pgen("app.data dispatch"), r"(?m)^ 5(\.\d+)?: \d+ usual:\d+")

    def test_straight_from_a_pipe(self):
        profile = self.run_here(f"{RECORD} -o - {WORK} | tee app.data | {PGEN} - app --format=text -o -").stdout
        self.assert_same(profile, self.expected("app", "cat app.data | perf script -i -"))
        listed = self.run_here("cat app.data | perf script -i - -F ip").stdout.splitlines()
        self.assertEqual(json.loads(self.run_here(f"{PGEN} show --json app.data").stdout)["samples"], len(listed))

    def test_a_renamed_binary_without_build_ids(self):
        self.run_here(f"{RECORD} -z -o app.data {WORK}")
        expected = self.expected("app")
        self.run_here("mv app renamed")
        self.assert_same(self.pgen("app.data renamed"), expected)

    @cases({"with_build_ids": ("", "its build id is"), "without": ("-z", "is not the build")})
    def a_rebuilt_binary_is_refused(self, options, message):
        self.run_here(f"{RECORD} {options} -o app.data {WORK}")
        self.run_here(f"{CLANG} -g -O0 {PROGRAMS}/processes.c -o app")
        self.assert_refused("app.data app", message)

    def test_without_ids_the_file_that_ran_tells_another_build_from_it(self):
        self.run_here(f"{RECORD} -z -o app.data {WORK}")
        self.run_here(f"mkdir other && {CLANG} -g -Wl,--build-id=0x1234 {PROGRAMS}/processes.c -o other/app")
        self.assert_refused("app.data other/app", "its build id is 1234")

    def test_a_killed_perf(self):
        self.run_here(f"{RECORD} -m 2 -o app.data sh -c '{WORK}; kill -KILL $PPID'", check=False)
        result = self.run_here(f"{PGEN} app.data app --format=text -o -")
        self.assertIn("cut short", result.stderr)
        self.assertIn("in_child", functions(result.stdout))


main()
