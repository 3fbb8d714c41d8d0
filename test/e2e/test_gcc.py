"""GCC uses pgen's profile. PGEN_TEST_GCCS may list more compilers to try, with colons between."""
import os
import re

from harness import CLANG, INDEX, PGEN, PROGRAMS, Case, cases, main, recorded

SOURCE = f"{PROGRAMS}/dispatch.c"
COMPILERS = dict(enumerate(filter(None, ["gcc", *os.environ.get("PGEN_TEST_GCCS", "").split(":")])))


class Gcc(Case):
    def compile(self, command):
        options = "-O2 -g -fauto-profile=app.afdo -fdump-ipa-afdo-details-blocks -fopt-info-optimized -c"
        remarks = self.run_here(f"{command} {options} -o use.o").stderr
        return remarks, next(self.folder.glob("use*.afdo")).read_text()

    @cases(COMPILERS)
    def counts_are_used_and_the_call_is_promoted_by_compiler(self, gcc):
        """With a period of 31, every run is counted exactly once."""
        self.use(recorded(f"{gcc} -O2 -g {SOURCE} -o app", options="branches=31"))
        major = int(self.run_here(f"{gcc} -dumpversion").stdout.split(".")[0])
        closing = self.run_here(f"{PGEN} app.data app").stderr
        self.assertIn(f"in version {1 if major < 12 else 2 if major < 16 else 3}", closing)
        self.assertIn("gcc -fauto-profile=app.afdo", closing)
        remarks, dump = self.compile(f"{gcc} {SOURCE}")
        self.assertRegex(remarks, r"Indirect call -> direct call \S+ => usual")
        self.assertRegex(dump, r"count 64000( \(auto FDO|, scaled to)")  # the loop
        if major >= 13:
            self.assertRegex(dump, r"count 64( \(auto FDO|, scaled to)")  # the rare block, by its discriminator

    @cases({"split_dwarf": "-gsplit-dwarf", "lto": "-flto", "dwarf_4": "-gdwarf-4"})
    def it_is_the_default_with(self, flags):
        self.use(recorded(f"gcc -O2 -g {flags} {SOURCE} -o app"))
        self.assertIn("wrote app.afdo", self.run_here(f"{PGEN} app.data app").stderr)
        self.assertIn("wrote", self.run_here(f"{PGEN} --perfdata=app.data --binary=app --output=peer.prof").stderr)
        self.assertIn("work", self.run_here("llvm-profdata-22 show --sample peer.prof").stdout)

    def test_the_hot_code_decides(self):
        self.use(
            recorded(
                f"gcc -O2 -g -c {SOURCE} -Dwork=unused -Dtable=unused_table -Dmain=unused_main -o cold.o",
                f"{CLANG} -g cold.o {SOURCE} -o app",
            )
        )
        self.assertIn("wrote app.prof", self.run_here(f"{PGEN} app.data app").stderr)

    def test_cxx_functions_go_by_their_symbols_without_suffixes(self):
        self.use(recorded(f"g++ -O2 -g {INDEX} -o app"))
        self.run_here(f"{PGEN} app.data app")
        names = set(re.findall(rb"_Z[\w.]+", (self.folder / "app.afdo").read_bytes()))
        order = self.run_here(f"{PGEN} app.data app --format=order -o -").stdout.split()
        # The destructors run once, at exit. A sample may catch only their return, which counts for no line.
        hot = [name for name in order if name.startswith("_Z") and not name.endswith("D2Ev")]
        self.assertTrue([name for name in hot if "." in name])
        self.assertLessEqual({name.split(".")[0].encode() for name in hot}, names)
        self.assertFalse([name for name in names if b"." in name])
        self.assertIn("(auto FDO", self.compile(f"g++ {PROGRAMS}/index_more.cpp")[1])


main()
