"""Heap profiles of real instrumented runs, and hot and cold data from samples of loads."""
import re
import struct

from harness import CLANG, PGEN, PROGRAMS, SIMPMU, WORKLOADS, Case, cases, main, need, prepared

CXX = CLANG.replace("clang-22", "clang++-22")
HEAP = f"{CXX} -gmlt -fno-optimize-sibling-calls {PROGRAMS}/heap.cpp"
INSTRUMENT = "-fmemory-profile -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -o app"
SHAPES = f"{CXX} -fuse-ld=lld {WORKLOADS}/shapes.cpp"
LINKER_SCRIPT = PROGRAMS.parents[2] / "share/hot-cold.lds"


def without_pointers(yaml):
    """The peer prints the address of each histogram in its own memory."""
    return re.sub(r"(AccessHistogram: +)\d+", r"\g<1>0", yaml)


def records(yaml):
    """The peer prints the records in the order of the file's hash table."""
    return sorted(without_pointers(yaml).removesuffix("...\n").split("  - GUID:"))


class Memory(Case):
    def show(self, arguments):
        return self.run_here(f"{PGEN} show {arguments}").stdout

    def peer_show(self, arguments):
        return self.run_here(f"llvm-profdata-22 show --memory {arguments}").stdout

    def run_heap(self, flags=""):
        runs = (f"env MEMPROF_OPTIONS=log_path=raw ./app && mv raw.* {name}.raw" for name in "ab")
        self.use(prepared(f"{HEAP} {INSTRUMENT} {flags}", *runs))

    def record_loads(self, flags="-g"):
        need("qemu-x86_64")
        self.use(
            prepared(
                f"{SHAPES} {flags} -o app",
                f"{SIMPMU} out=loads.data branches=0 loads=233 -- ./app 300",
                f"{SIMPMU} out=short.data branches=0 loads=233 -- ./app 10",
            )
        )

    @cases({"pie": "", "no_pie": "-no-pie", "histograms": "-mllvm -memprof-histogram"})
    def a_raw_profile_is_read_as_the_peer_reads_it(self, flags):
        self.run_heap(flags)
        theirs = self.peer_show("a.raw --profiled-binary=app")
        self.assert_same(self.show("a.raw app"), without_pointers(theirs))
        for options in ("", "--memprof-full-schema"):
            self.run_here(f"{PGEN} a.raw app {options} -o ours")
            self.run_here(f"llvm-profdata-22 merge a.raw --profiled-binary=app --memprof-version=4 {options} -o theirs")
            self.assertEqual(records(self.peer_show("ours")), records(self.peer_show("theirs")))

    @cases({"3": 3, "4": 4})
    def shows_indexed_version(self, version):
        self.run_heap()
        self.run_here(f"llvm-profdata-22 merge a.raw --profiled-binary=app --memprof-version={version} -o theirs")
        self.assert_same(self.show("theirs"), self.peer_show("theirs"))
        self.assertIn("Function: _Z11make_bufferm,", self.show("theirs app"))

    def test_clang_matches_the_heap_contexts(self):
        self.run_heap()
        self.run_here(f"{PGEN} a.raw app")
        result = self.run_here(f"{HEAP} -c -fmemory-profile-use=app.memprofdata -mllvm -memprof-print-match-info")
        self.assertRegex(result.stderr, r"MemProf \w+ context with id \d+ has total profiled size \d+ is matched")

    def test_a_raw_profile_needs_its_own_binary(self):
        self.run_heap()
        self.assertIn("give the binary", self.run_here(f"{PGEN} a.raw", check=False).stderr)
        self.run_here(f"{HEAP} {INSTRUMENT} -O1")
        self.assert_refused("a.raw app", "build")

    def test_any_mix_merges_and_nothing_is_lost(self):
        self.run_heap()
        data = "DataAccessProfiles:\n  SampledRecords:\n    - {Symbol: %s, AccessCount: 5}\n  KnownColdSymbols: [%s]\n"
        (self.folder / "one.yaml").write_text(data % ("x", "y"))
        (self.folder / "two.yaml").write_text(data % ("y", "z"))
        self.run_here(f"{PGEN} a.raw one.yaml app -o first && {PGEN} b.raw app --format=memprof-yaml -o second")
        self.run_here(f"{PGEN} first second one.yaml two.yaml")
        merged = self.peer_show("merged.memprofdata")
        self.assertEqual(re.findall(r"Symbol: +(\w)\n +AccessCount: +(\d+)", merged), [("x", "10"), ("y", "5")])
        self.assertIn("KnownColdSymbols:\n    - z\n...", merged)
        self.assertEqual(merged.count("- Callstack:"), 2 * self.show("first").count("- Callstack:"))
        self.run_here(f"cat a.raw b.raw >both.raw && {PGEN} both.raw app -o both && {PGEN} a.raw b.raw app -o apart")
        for name in ("both", "apart"):
            allocations = sum(map(int, re.findall(r" AllocCount: +(\d+)", self.show(name))))
            self.assertEqual(allocations, 2 * sum(map(int, re.findall(r" AllocCount: +(\d+)", self.show("first")))))

    @cases({"dwarf_5": "-g", "dwarf_4": "-gdwarf-4 -no-pie", "thinlto": "-g -flto=thin"})
    def data_has_counts_and_places(self, flags):
        self.record_loads(flags)
        self.run_here(f"{PGEN} loads.data app")
        shown = self.peer_show("app.memprofdata")
        self.assert_same(self.show("app.memprofdata"), shown)
        pattern = r"hot_zeroes\n +AccessCount: +(\d+)\n +Locations:\n.*shapes.cpp'?\n +Line: +(\d+)"
        count, line = map(int, re.search(pattern, shown).groups())
        self.assertAlmostEqual(count, 300 * 1000 / 233, delta=130)
        self.assertEqual((WORKLOADS / "shapes.cpp").read_text().splitlines()[line - 1], "long hot_zeroes[256];")

    def test_static_locals_and_promoted_names(self):
        need("qemu-x86_64")
        (self.folder / "names.c").write_text(
            'volatile int busy __asm__("busy.llvm.7"), idle __asm__("idle.llvm.7");\n'
            "int rare(void)\n{\n    static volatile int unseen;\n    return unseen++;\n}\n"
            "int main(int argc, char **argv)\n{\n    static volatile int seen;\n"
            "    for (int i = 0; i < 99999; i++)\n        seen += busy;\n    return argc > 5 ? rare() : 0;\n}\n"
        )
        self.run_here(f"{CLANG} -g names.c -o app && {SIMPMU} out=loads.data branches=0 loads=23 -- ./app")
        self.run_here(f"{PGEN} loads.data app")
        hot, cold = self.show("app.memprofdata").split("KnownColdSymbols:")
        self.assertRegex(hot, r"Symbol: +busy\n")
        self.assertIn("- idle\n", cold)
        self.assertIn("- rare.unseen\n", cold)
        self.assertRegex(hot, r"Symbol: +main\n")

    def test_raw_versions_3_and_4(self):
        self.run_heap()
        raw = (self.folder / "a.raw").read_bytes()
        magic, _, size, segments, blocks, stacks = struct.unpack_from("6Q", raw)
        (count,) = struct.unpack_from("Q", raw, blocks)
        for version, width in ((3, 140), (4, 152)):
            body = b"".join(raw[blocks + 8 + 152 * i :][:width] for i in range(count))  # noqa: E203
            body += bytes(-len(body) % 8)
            end = blocks + 8 + len(body)
            header = struct.pack("6Q", magic, version, end + size - stacks, segments, blocks, end)
            (self.folder / "old.raw").write_bytes(header + raw[48:][: blocks - 40] + body + raw[stacks:])
            self.assert_same(
                self.show("old.raw app"), self.show("a.raw app").replace("Version: 5", f"Version: {version}")
            )

    def test_few_samples_call_nothing_cold(self):
        self.record_loads()
        self.assertIn("too few to call the rest cold", self.run_here(f"{PGEN} short.data app").stderr)
        self.assertNotIn("KnownCold", self.show("app.memprofdata"))

    def test_clang_and_lld_split_the_data(self):
        self.record_loads()
        self.run_here(f"{PGEN} loads.data app")
        self.run_here(
            f"{SHAPES} -fmemory-profile-use=app.memprofdata -fpartition-static-data-sections "
            f"-Wl,-T,{LINKER_SCRIPT} -Wl,-z,keep-data-section-prefix -o split"
        )
        self.assertEqual(self.run_here("env ./split 3").stdout, self.run_here("env ./app 3").stdout)
        found = re.findall(r"(\S+)\t\w+ +((?:hot|cold)_\w+)", self.run_here("objdump -t split").stdout)
        self.assertEqual(
            sorted(found), [(".bss.hot", "hot_zeroes"), (".data.hot", "hot_table"), (".data.unlikely", "cold_table")]
        )


main()
