"""pgen's BOLT profiles are perf2bolt's, and llvm-bolt and lld can use what it writes."""
import re

from harness import DUKTAPE, INDEX, PGEN, SIMPMU, VECTORS, WORKLOADS, Case, cases, main, need, recorded

CLANG = "clang-22 -O2 -fuse-ld=lld -Wl,--build-id"
RELOCATABLE = f"{CLANG} -Wl,-q -ffunction-sections {VECTORS} -o app"
OPTIMIZE = "-reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions"
SCRIPT = f"{WORKLOADS}/mix.js 3"
BUILDS = {
    "clang": (RELOCATABLE, ""),
    "gcc_cxx_with_handlers_and_cold_parts": (f"g++ -O2 -Wl,-q {INDEX} -o app", ""),
    "gcc_cxx_without_relocations": (f"g++ -O2 {INDEX} -o app", ""),
    "gcc_switches_without_pie": (f"gcc -O1 -fno-pie -no-pie -fcf-protection -Wl,-q {DUKTAPE} -o app", SCRIPT),
    "aarch64_switches": (f"{CLANG} -O1 --target=aarch64-linux-gnu {DUKTAPE} -o app", SCRIPT),
}


def density(text):
    return re.search(r"Functions with density .*", text)[0]


class Bolt(Case):
    def records(self, name):
        return "\n".join(sorted((self.folder / name).read_text().splitlines()))

    def compare(self, peer_options):
        ours = self.run_here(f"{PGEN} app.data app --format=bolt --show-density").stdout
        theirs = self.run_here(f"perf2bolt-22 app -p app.data {peer_options} -o peer.fdata").stdout
        self.assert_same(self.records("app.fdata"), self.records("peer.fdata"))
        self.assertEqual(density(ours), density(theirs))
        self.run_here(f"{PGEN} app.data app --format=bolt-preagg")
        self.run_here(f"perf2bolt-22 app -pa -p app.preagg {peer_options} -o again.fdata")
        self.assert_same(self.records("again.fdata"), self.records("peer.fdata"))

    def rewrite(self, options=""):
        self.run_here(f"{PGEN} app.data app --format=bolt")
        result = self.run_here(f"llvm-bolt-22 app -o fast -data=app.fdata {OPTIMIZE} {options}")
        self.assertNotIn("stale", result.stdout + result.stderr)
        self.assertRegex(result.stdout, r"[1-9]\d* out of \d+ functions in the binary .* have non-empty execution")
        self.assertEqual(self.run_here("env ./fast").stdout, self.run_here("env ./app").stdout)

    @cases(BUILDS)
    def equal_on(self, build, arguments):
        need("perf")
        self.use(recorded(build, arguments=arguments, options="branches=1009" if arguments else "branches=101"))
        self.compare("")

    @cases({"x86": "", "aarch64": "--target=aarch64-linux-gnu"})
    def equal_on_cases_that_fall_into_each_other_on(self, target):
        """BOLT reads no jump table on AArch64, so there the cases are one block."""
        steps = "".join(f"case {n}: sum = sum * 3 + {n};" for n in range(20))
        (self.folder / "a.c").write_text(
            f"volatile unsigned sum; __attribute__((noinline)) void run(int n) {{ switch (n) {{ {steps} }} }}"
            "int main(void) { for (int i = 0; i < 30000; i++) run(i % 23); }"
        )
        self.run_here(f"{CLANG} {target} a.c -o app")
        self.run_here(f"{SIMPMU} out=app.data branches=101 -- ./app")
        self.compare("")

    def test_equal_on_timer_samples(self):
        self.use(recorded(BUILDS["gcc_switches_without_pie"][0], arguments=SCRIPT, options="branches=1009"))
        perf = f"perf record -q -N -e cpu-clock:u -c 100000 -o app.data ./app {WORKLOADS}/mix.js 60"
        if self.run_here(perf, check=False).returncode != 0:
            self.skipTest("perf may not record here")
        self.compare("-ba")

    def test_llvm_bolt_takes_branches_and_loads(self):
        build = f"clang++-22 -O2 -fuse-ld=lld -Wl,-q {WORKLOADS}/shapes.cpp -o app"
        self.use(recorded(build, arguments="300", options="branches=1009 loads=233"))
        self.run_here(f"{PGEN} app.data app --format=bolt")
        self.assertRegex(self.records("app.fdata"), r"(?m)^4 _Z10total_area\S+ \w+ 4 _ZTV6Square \w+ \d+$")
        result = self.run_here(f"llvm-bolt-22 app -o fast -data=app.fdata {OPTIMIZE} -icp=all")
        self.assertNotIn("stale", result.stdout + result.stderr)
        self.assertEqual(self.run_here("env ./fast 9").stdout, self.run_here("env ./app 9").stdout)

    def test_a_rewritten_binary_goes_the_preaggregated_way(self):
        self.use(recorded(BUILDS["gcc_cxx_with_handlers_and_cold_parts"][0]))
        self.rewrite("--enable-bat")
        self.run_here(f"{SIMPMU} out=fast.data branches=101 -- ./fast")
        self.assert_refused("fast.data fast --format=bolt", "rewritten by BOLT", "--format=bolt-preagg")
        self.assertIn("perf2bolt fast", self.run_here(f"{PGEN} fast.data fast").stderr)
        self.run_here("perf2bolt-22 fast -pa -p fast.preagg -o second.fdata")
        result = self.run_here(f"llvm-bolt-22 app -o faster -data=second.fdata {OPTIMIZE}")
        self.assertNotIn("stale", result.stdout + result.stderr)
        self.assertIn("add_word", self.records("second.fdata"))

    def test_a_hot_function_that_bolt_leaves_alone_does_not_make_the_recording_thin(self):
        (self.folder / "a.c").write_text(
            "volatile long sum; __attribute__((cold, noinline)) void rare(void) { sum /= 3; }"
            "int main(void) { for (long i = 0; i < 3000000; i++) if (sum++ == 77) rare(); }"
        )
        self.run_here("gcc -O2 a.c -o app")
        self.run_here(f"{SIMPMU} out=app.data branches=101 -- ./app")
        lines = self.run_here(f"{PGEN} app.data app --format=bolt").stderr
        self.assertRegex(lines, r"\(enough\)\nwithout relocations .* will leave [12] of these alone")

    def test_a_rewritten_binary_without_a_map_is_refused(self):
        self.use(recorded(RELOCATABLE))
        self.rewrite()
        self.run_here(f"{SIMPMU} out=fast.data branches=1009 -- ./fast")
        self.assert_refused("fast.data fast --format=bolt-preagg", "--enable-bat")

    def test_lld_follows_the_order(self):
        self.use(recorded(RELOCATABLE))
        self.run_here(f"{PGEN} app.data app --format=order")
        order = (self.folder / "app.order").read_text().split()
        self.assertIn("step", order)
        self.run_here(f"{RELOCATABLE} -Wl,--symbol-ordering-file=app.order")
        placed = [line.split()[-1] for line in self.run_here("nm -n app").stdout.splitlines()]
        ours = [name for name in order if not re.match(r"_|.*(clones|dummy)$", name)]  # not the start-up files'
        self.assertEqual([name for name in dict.fromkeys(placed) if name in ours], ours)


main()
