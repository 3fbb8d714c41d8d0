"""Probes, calling contexts, counts files and llvm-profgen's options, against llvm-profgen."""
import re
from pathlib import Path

from harness import DUKTAPE, INDEX, PGEN, PROGRAMS, SIMPMU, VECTORS, WORKLOADS, Case, cases, main, need, prepared

BY_LINE = "-O2 -g -fuse-ld=lld"  # no discriminators, on which the peer misplaces head counts
BY_PROBE = f"{BY_LINE} -fpseudo-probe-for-profiling"
SPLIT = "-mllvm -hot-cold-split -mllvm -hotcoldsplit-threshold=-1"
UNNESTED = "--gen-cs-nested-profile=0"
RAW = f"{UNNESTED} --csspgo-preinliner=0 --csprof-merge-cold-context=0"
FILTER = f"python3 {Path(__file__).resolve().parent}/peer_script.py app"
NO_RECURSION = "-DFIBONACCI_MASK=0"  # on which the peer loses counts
# Duktape's runs vary, and in some the pre-inliner meets its size limit between two equally good calls.
UNLIMITED = "--sample-profile-inline-limit-min=9999999 --sample-profile-inline-limit-max=9999999"


def with_chains(build, arguments="", period=211, options=""):
    """app.script lacks the samples that the peer would drop."""
    need("qemu-x86_64", "llvm-objdump-22")
    return prepared(
        f"{build} -o app",
        f"{SIMPMU} out=app.data branches={period} callchain=on {options} -- ./app {arguments}",
        f"{SIMPMU.parent}/to-perfscript app.data | tee whole.script | {FILTER} >app.script",
    )


def duktape():
    need("/usr/share/duktape/duktape.c")
    return with_chains(f"clang-22 {BY_PROBE} {DUKTAPE}", f"{WORKLOADS}/mix.js 2", 2003)


PROGRAM_BUILDS = {
    "c_by_line": f"clang-22 {BY_LINE} {NO_RECURSION} {VECTORS}",
    "c_by_probe": f"clang-22 {BY_PROBE} {NO_RECURSION} {VECTORS}",
    "c_by_probe_without_debug_info": f"clang-22 {BY_PROBE} -g0 {NO_RECURSION} {VECTORS}",
    "cxx_by_probe_with_thinlto": f"clang++-22 {BY_PROBE} -flto=thin {INDEX}",
}
SMALL_OPTIONS = ["--skip-symbolization", "--ignore-stack-samples", RAW, "--csspgo-preinliner=0", ""]
OPTIONS = {
    "default": "",
    "unnested": UNNESTED,
    "raw": RAW,
    "without_tail_calls": f"{RAW} --infer-missing-frames=0 --compress-recursion=1",
    "shallow": "--csprof-max-context-depth=2 --csprof-max-unsymbolized-context-depth=3",
    "cold_merged": "--csspgo-preinliner=0 --csprof-max-cold-context-depth=2 --trim-cold-profile",
    "trimmed": "--trim-cold-profile --profile-summary-hot-count=90 --profile-summary-cold-count=3",
    "duplicated": "--generate-merged-base-profiles",
    "replayed": "--csspgo-replay-preinline",
    "small_limits": "--sample-profile-hot-inline-threshold=3 --csspgo-preinliner-multiplier-for-previous-inlining=2",
    "flat": "--ignore-stack-samples --mark-all-context-preinlined --update-total-samples",
    "flat_by_line": "--ignore-stack-samples --use-dwarf-correlation --fill-zero-for-all-funcs",
    "flat_trimmed": "--ignore-stack-samples --trim-cold-profile --profile-summary-cutoff-cold=990000",
    "counts_by_line": "--skip-symbolization --use-dwarf-correlation --use-first-loadable-segment-as-base",
}


class Contexts(Case):
    def check(self, options):
        arguments = f"--perfscript=app.script --binary=app {options}"
        self.assert_same(self.pgen(arguments), self.peer(arguments))

    @cases(PROGRAM_BUILDS)
    def equal_in_every_mode_on(self, build):
        self.use(with_chains(build))
        for options in SMALL_OPTIONS:
            self.check(options)

    @cases({"c": f"clang-22 {BY_LINE} {VECTORS}", "cxx": f"clang++-22 {BY_LINE} {INDEX}"})
    def equal_by_line_with_recursion_on(self, build):
        self.use(with_chains(build))
        for options in ("--skip-symbolization", f"{RAW} --compress-recursion=0"):
            self.check(options)

    @cases(OPTIONS)
    def equal_on_duktape(self, options):
        self.use(duktape())
        self.check(f"{options} {UNLIMITED}")

    def test_the_size_limit_cuts_the_same_calls_but_for_ties(self):
        def inlined(tool, options=""):
            profile = tool(f"--perfscript=app.script --binary=app {UNNESTED} {options}")
            return set(re.findall(r"(?m)^\[(.* @ .*)\]", profile))

        self.use(duktape())
        ours, theirs = inlined(self.pgen), inlined(self.peer)
        self.assertLess(len(ours ^ theirs), len(inlined(self.pgen, UNLIMITED) ^ theirs) / 10)

    @cases({"cut_off": (1, "[leaf]"), "kept": (2, "[middle:2 @ leaf]")})
    def only_callers_within_the_depth_sway_the_pre_inliner(self, depth, context):
        """Sampling starts and ends within busy(), so that outer() is never seen to run."""
        build = f"clang-22 {BY_PROBE} -fno-unique-internal-linkage-names -static {PROGRAMS}/cut_off.c"
        self.use(with_chains(build, period=100003, options="samples=5"))
        options = (
            f"{UNNESTED} --csprof-max-context-depth=2 --csprof-max-unsymbolized-context-depth={depth} "
            "--sample-profile-hot-inline-threshold=0 --sample-profile-cold-inline-threshold=30 "
            "--csspgo-preinliner-multiplier-for-previous-inlining=1"
        )
        self.check(options)
        self.assertIn(context, self.pgen(f"app.data app {options}"))

    @cases(
        {
            "nested": "",
            "unnested": UNNESTED,
            "hashed": "--use-md5",
            "with_symbols": "--ignore-stack-samples --use-dwarf-correlation --populate-profile-symbol-list",
            "older_format": "--ignore-stack-samples --use-dwarf-correlation --format=binary",
        }
    )
    def llvm_reads_the_same_from_binary_files(self, options):
        """The peer writes metadata in the order of a hash table, so the bytes can differ."""
        self.use(duktape())
        shown = []
        for tool in (PGEN, "llvm-profgen-22"):
            self.run_here(f"{tool} --perfscript=app.script --binary=app {options} {UNLIMITED} -o out.prof")
            show = "llvm-profdata-22 show --sample out.prof --detailed-summary"
            show += " --show-prof-sym-list" if "symbol-list" in options else ""
            text = "llvm-profdata-22 merge --sample --text out.prof -o -"
            shown.append(f"{(self.folder / 'out.prof').stat().st_size}\n{self.run_here(f'{show} && {text}').stdout}")
        self.assert_same(*shown)

    def test_compressed_sections(self):
        self.use(duktape())
        self.run_here(f"{PGEN} app.data app -o plain.prof && {PGEN} app.data app --compress-all-sections -o small.prof")
        self.assert_same(self.run_here("llvm-profdata-22 merge --sample --text small.prof -o -").stdout, self.pgen())
        self.assertLess((self.folder / "small.prof").stat().st_size, (self.folder / "plain.prof").stat().st_size / 2)

    def test_text_threads_and_counts_files_all_give_one_profile(self):
        self.use(duktape())
        for options in ("", "--use-dwarf-correlation"):
            expected = self.pgen(f"app.data app -j1 {options}")
            self.assert_same(self.pgen(f"app.data app -j5 {options}"), expected)
            self.assert_same(self.pgen(f"whole.script app {options}"), expected)
        self.run_here(f"{PGEN} app.data app --skip-symbolization")
        self.assert_same(self.pgen("app.counts app"), self.pgen())

    def test_the_text_that_perf_prints(self):
        self.use(prepared(f"clang-22 {BY_LINE} {VECTORS} -o app", f"{SIMPMU} out=app.data branches=211 -- ./app"))
        for fields in ("-F ip,brstack", "-F pid,ip,brstack", "-F +brstack"):
            self.run_here(f"perf script -i app.data --show-mmap-events --show-task-events {fields} >app.script")
            self.assert_same(self.pgen("app.script app"), self.pgen())

    def test_the_peer_and_pgen_read_each_others_counts(self):
        self.use(with_chains(PROGRAM_BUILDS["c_by_line"]))
        for options in (
            "--ignore-stack-samples",
            "--ignore-stack-samples --use-offset=0",
            "--csprof-merge-cold-context=0",
        ):
            self.run_here(f"{PGEN} app.script app --skip-symbolization {options}")
            arguments = f"--up=app.counts --binary=app {options} {RAW.replace(options, '')}"
            self.assert_same(self.pgen(arguments).replace(" !Attributes: 1\n", ""), self.peer(arguments))

    @cases({"counts": "--skip-symbolization", "fleet_files": "--format=fleet"})
    def a_fleet_under_gnu_parallel_with(self, option):
        need("parallel")
        for build in (f"clang-22 {BY_LINE} {VECTORS}", f"clang-22 {BY_PROBE} {VECTORS}"):
            self.use(with_chains(build))
            self.run_here("strip app -o stripped")
            self.run_here(f"parallel {SIMPMU} out=host{{}}.data branches=97 callchain=on -- ./app {{}} ::: 3 5 8")
            self.run_here(f"parallel {PGEN} {{}} stripped {option} -o {{.}}.part ::: host*.data")
            self.assert_same(self.pgen("host*.part app"), self.pgen("host*.data app"))

    def test_a_split_function_on_which_the_peer_crashes(self):
        """The block that throws, once in each of 30 rounds, moves to a symbol that only a sentinel names."""
        self.use(with_chains(f"clang++-22 {BY_PROBE} {SPLIT} {INDEX}", period=31))
        self.assertRegex(self.run_here("nm app").stdout, r"add_word\w*\.cold")
        self.assertRegex(
            self.pgen("app.data app --ignore-stack-samples"), r"\n_Z8add_word\w*:\d+:12000\n 1: 12000\n 2: 30\n"
        )

    def test_clang_finds_no_mismatch(self):
        self.use(with_chains(f"clang-22 {BY_PROBE} {VECTORS}"))
        self.assertIn("-fpseudo-probe-for-profiling -fprofile-sample-use", self.run_here(f"{PGEN} app.data app").stderr)
        report = self.run_here(
            f"clang-22 {BY_PROBE} -fprofile-sample-use=app.prof -mllvm -report-profile-staleness "
            f"-c {PROGRAMS}/vectors.c"
        ).stderr
        self.assertRegex(report, r"\(0/[1-9]\d*\) of functions' profile are invalid")
        self.assertEqual(set(re.findall(r"\((\d+)/\d+\)", report)), {"0"})


main()
