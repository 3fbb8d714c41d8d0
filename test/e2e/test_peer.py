"""With branch stacks, pgen's profile is llvm-profgen's, byte for byte."""
import re

from harness import CLANG, DUKTAPE, INDEX, PGEN, PROGRAMS, VECTORS, WORKLOADS, Case, cases, functions, main, recorded

LLD = f"{CLANG} -g -fuse-ld=lld"
LLD_CXX = LLD.replace("clang-22", "clang++-22")
RUST = f"rustc -O -g {PROGRAMS}/words.rs -o app"
BUILDS = {
    "vectorized_c": f"{LLD} -O3 -march=x86-64-v3 {VECTORS} -o app",
    "gnu_ld": f"{CLANG} -g {VECTORS} -o app",
    "gold_without_pie": f"{CLANG} -g -fuse-ld=gold -no-pie {VECTORS} -o app",
    "static": f"{LLD} -static {VECTORS} -o app",
    "large_pages": f"{LLD} -Wl,-z,max-page-size=65536 {VECTORS} -o app",
    "flow_sensitive": f"{LLD} -mllvm -enable-fs-discriminator {VECTORS} -o app",
    "block_sections": f"{LLD} -fbasic-block-sections=all {VECTORS} -o app",
    "full_lto": f"{LLD} -flto {VECTORS} -o app",
    "unique_names": f"{LLD} -gline-tables-only -funique-internal-linkage-names {VECTORS} -o app",
    "aarch64": f"{LLD} --target=aarch64-linux-gnu {VECTORS} -o app",
    "cxx_thinlto": f"{LLD_CXX} -flto=thin {INDEX} -o app",
    "cxx_gnu_ld": f"{LLD_CXX} -O1 -fuse-ld=bfd {INDEX} -o app",
    "gcc": f"gcc -O3 -g {VECTORS} -o app",
    "gcc_cxx": f"g++ -O2 -g {INDEX} -o app",
    "gcc_cxx_unoptimized": f"g++ -g {INDEX} -o app",
    "gcc_cxx_lto": f"g++ -O2 -g -flto {INDEX} -o app",
    "rust_with_nothing_discarded": f"{RUST} -Clink-arg=-Wl,--no-gc-sections",
}


class Peer(Case):
    def check_both_formats(self):
        self.assert_same(self.pgen(), self.peer())
        self.run_here(f"{PGEN} app.data app --format=extbinary -o ours.prof")
        self.run_here("llvm-profgen-22 --perfdata=app.data --binary=app --output=theirs.prof")
        self.run_here("cmp ours.prof theirs.prof")

    @cases(BUILDS)
    def equal_on(self, build):
        self.use(recorded(build))
        self.check_both_formats()

    def test_rust_differs_only_by_the_discarded_code_that_the_peer_makes_a_caller(self):
        """The peer looks up callers in libraries at address 1. With a period of 31, it meets every such call."""
        self.use(recorded(RUST, options="branches=31"))
        discarded = self.run_here("llvm-symbolizer-22 --no-demangle --obj=app 1").stdout.strip().splitlines()[-2]
        theirs, removed = re.subn(rf"(?m)^{re.escape(discarded)}:0:0\n( .*\n)*", "", self.peer())
        self.assertEqual(removed, 1)
        self.assert_same(self.pgen(), theirs)

    def test_duktape_on_any_number_of_threads_and_back_into_clang(self):
        self.use(
            recorded(
                f"{LLD} -gline-tables-only {DUKTAPE} -o app", arguments=f"{WORKLOADS}/mix.js 3", options="branches=1009"
            )
        )
        self.check_both_formats()
        text = self.pgen()
        for threads in (1, 3, 16):
            self.assert_same(self.pgen(f"app.data app -j{threads}"), text)
        self.assert_same(self.run_here("llvm-profdata-22 merge --sample --text ours.prof -o -").stdout, text)

    def test_clang_applies_the_profile(self):
        self.use(recorded(BUILDS["gnu_ld"]))
        self.assertIn(
            "clang -flto=thin -fuse-ld=lld -fprofile-sample-use=app.prof", self.run_here(f"{PGEN} app.data app").stderr
        )
        code = self.run_here(f"{CLANG} -g -fprofile-sample-use=app.prof -S -emit-llvm {PROGRAMS}/vectors.c -o -").stdout
        head = int(self.pgen().split("\nstep:")[1].split()[0].split(":")[1])
        node = re.search(r"@step\(.* !prof (!\d+) {", code)[1]
        entries = int(re.search(rf'{node} = !{{!"function_entry_count", i64 (\d+)', code)[1])
        self.assertAlmostEqual(entries, head, delta=head / 10)
        self.assertIn("branch_weights", code)

    def test_a_shared_library_and_its_program_in_one_run(self):
        self.use(
            recorded(
                f"{LLD} -fPIC -shared {PROGRAMS}/vectors_more.c -o libmore.so",
                f"{LLD} {PROGRAMS}/vectors.c ./libmore.so -Wl,-rpath,'$ORIGIN' -o app",
            )
        )
        self.run_here(f"{PGEN} libmore.so app.data app --format=text")
        for name in ("app", "libmore.so"):
            self.assert_same(
                (self.folder / f"{name}.prof").read_text(), self.peer(f"--perfdata=app.data --binary={name}")
            )

    def test_lse_atomics_which_the_peer_cannot_decode(self):
        """With a period of 31, every run is counted exactly once."""
        self.use(
            recorded(
                f"{LLD} --target=aarch64-linux-gnu -march=armv8.1-a {VECTORS} -o app",
                arguments="10",
                options="branches=31",
            )
        )
        profile = self.pgen()
        self.assertIn("step", functions(profile))
        self.assertRegex(profile, r"(?m)^step:\d+:\d+\n 2: 5090\n")


main()
