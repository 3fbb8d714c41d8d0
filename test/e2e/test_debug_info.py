"""However the debug info is stored, the profile is the same."""
import re

from harness import (
    CLANG,
    INDEX,
    PGEN,
    PROGRAMS,
    SIMPMU,
    VECTORS,
    Case,
    cases,
    functions,
    main,
    need,
    prepared,
    recorded,
)

CXX = CLANG.replace("clang-22", "clang++-22") + " -fuse-ld=lld"
COMPILERS = {"clang": CXX, "gcc": "g++ -O2 -Wl,--build-id"}
GC = "-ffunction-sections -Wl,--gc-sections"


def index_with(compiler, flags):
    """Compiles in two steps, so that .dwo files land in the folder."""
    return recorded(
        f"{COMPILERS[compiler]} {flags} -c {INDEX}", f"{COMPILERS[compiler]} {flags} index.o index_more.o -o app"
    )


class DebugInfo(Case):
    @cases(
        {
            f"{compiler}_{name}": (compiler, flags)
            for compiler in COMPILERS
            for name, flags in {
                "dwarf_2": "-gdwarf-2",
                "dwarf_3": "-gdwarf-3",
                "dwarf_4_type_units": "-gdwarf-4 -fdebug-types-section",
                "dwarf64": "-g -gdwarf64",
                "split_4": "-gdwarf-4 -gsplit-dwarf",
                "split_5": "-gdwarf-5 -gsplit-dwarf",
            }.items()
        }
    )
    def equal_to_the_peer_with(self, compiler, flags):
        self.use(index_with(compiler, flags))
        self.assert_same(self.pgen(), self.peer())

    def test_mixed_versions(self):
        self.use(
            recorded(
                f"{CLANG} -gdwarf-5 -c {PROGRAMS}/vectors.c",
                f"gcc -O2 -gdwarf-3 -c {PROGRAMS}/vectors_more.c",
                f"{CLANG} vectors.o vectors_more.o -o app",
            )
        )
        self.assert_same(self.pgen(), self.peer())

    @cases(
        {
            "zlib": "objcopy --compress-debug-sections=zlib app",
            "zlib_gnu": "objcopy --compress-debug-sections=zlib-gnu app",
            "zstd": "llvm-objcopy-22 --compress-debug-sections=zstd app",
            "debuglink": "objcopy --only-keep-debug app x && strip app && objcopy --add-gnu-debuglink=x app",
            "debuglink_by_checksum": "objcopy -R .note.gnu.build-id app && mkdir .debug && "
            "objcopy --only-keep-debug app .debug/x && strip app && objcopy --add-gnu-debuglink=.debug/x app",
            "dwz": "dwz app",
            "dwz_shared": "cp app twin && dwz -m common app twin",
            "dwz_shared_dwarf_5": "cp app twin && dwz -5 -m common app twin",
        }
    )
    def unchanged_by(self, command):
        need("dwz", "llvm-objcopy-22")
        self.use(index_with("gcc", "-g"))
        expected, before = self.pgen(), (self.folder / "app").read_bytes()
        self.run_here(command)
        self.assertNotEqual((self.folder / "app").read_bytes(), before)
        self.assert_same(self.pgen(), expected)

    def test_a_stripped_binary_with_debug_binary(self):
        self.use(index_with("clang", "-g"))
        expected = self.pgen()
        self.run_here("objcopy --only-keep-debug app symbols && strip app")
        self.assert_refused("app.data app", "has no debug info", "--debug-binary")
        self.assert_refused("app.data symbols", "holds debug info but no code", "--debug-binary=symbols")
        self.assert_same(self.pgen("app.data app --debug-binary=symbols"), expected)

    def test_a_missing_dwz_file(self):
        need("dwz")
        self.use(index_with("gcc", "-g"))
        self.run_here("cp app twin && dwz -m common app twin && rm common")
        self.assert_refused("app.data app", "is in common, which is missing")

    @cases({"dwarf_4": "-gdwarf-4", "dwarf_5": "-gdwarf-5"})
    def packaged(self, version):
        self.use(
            recorded(
                f"{CXX} {version} -gsplit-dwarf -fdebug-compilation-dir=. -c {INDEX}",
                f"{CXX} index.o index_more.o -o app",
            )
        )
        expected = self.peer()
        self.run_here("llvm-dwp-22 -e app -o package && rm *.dwo")
        self.assert_refused("app.data app", ".dwo, which is missing", "app.dwp")
        self.run_here("mv package app.dwp")
        self.assert_same(self.pgen(), expected)

    @cases({f"{linker}_{version}": (linker, version) for linker in ("bfd", "gold", "lld") for version in (4, 5)})
    def discarded_code_is_not_a_caller_with(self, linker, version):
        """With a period of 31, every run is counted exactly once, and step() is called 509 times a round."""
        self.use(
            recorded(
                f"{CLANG} -gdwarf-{version} -fuse-ld={linker} {GC} {VECTORS} -o app",
                arguments="4",
                options="branches=31",
            )
        )
        profile = self.pgen()
        self.assertEqual(
            set(functions(profile)), {"main", "step", "helper", "fibonacci", "blend", "compare", "elsewhere"}
        )
        self.assertRegex(profile, r"(?m)^step:\d+:\d+\n 2: 2036\n")

    @cases({"clang": f"{CLANG} -fuse-ld=lld", "gcc": "gcc -O2 -fno-ipa-icf -fno-ipa-pure-const -fuse-ld=gold"})
    def folded_functions_have_the_lines_of_one_of_them_with(self, compiler):
        (self.folder / "twins.c").write_text(
            "__attribute__((noinline)) int first(int x)\n{\n    return x * 77;\n}\n\n\n"
            "__attribute__((noinline)) int second(int x)\n{\n    return x * 77;\n}\n"
            "int main(void)\n{\n    volatile int x = 0;\n    for (int i = 0; i < 9999; i++)\n"
            "        x = first(x) + second(x);\n}\n"
        )
        self.run_here(f"{compiler} -g {GC} -Wl,--icf=all twins.c -o app")
        self.run_here(f"{SIMPMU} out=app.data branches=31 -- ./app")
        self.assertRegex(self.pgen(), r"(?m)^first:\d+:\d+\n( 1: \d+\n)? 2: 19998\n( 3: 19998\n)?(?! )")

    def test_line_tables_alone_are_too_thin(self):
        self.use(recorded(f"clang-22 -O2 -gline-tables-only {VECTORS} -o app"))
        self.assert_refused("app.data app", "only line tables", "-fdebug-info-for-profiling")

    def test_line_tables_alone_with_library_calls(self):
        compiler = "clang++-22 -O2 -gline-tables-only"
        self.use(recorded(f"{compiler} {INDEX} -o app"))
        self.assert_refused("app.data app", "only line tables", "-fdebug-info-for-profiling")

    def test_hot_code_without_debug_info(self):
        self.use(recorded(f"{CLANG} -c {PROGRAMS}/vectors.c", f"{CLANG} -g vectors.o {PROGRAMS}/vectors_more.c -o app"))
        self.assert_refused("app.data app", "has no debug info", "the hottest such function is", "-g")

    def test_cooler_code_without_debug_info(self):
        self.use(recorded(f"{CXX} -c {PROGRAMS}/index.cpp", f"{CXX} -g index.o {PROGRAMS}/index_more.cpp -o app"))
        self.assertRegex(
            self.run_here(f"{PGEN} app.data app").stderr, r"left out \d+% of what ran, most of all in .*-g"
        )

    def test_a_distribution_binary_with_its_debug_package(self):
        need("qemu-x86_64", "/usr/bin/python3.11-dbg")
        self.use(
            prepared(f"{SIMPMU} out=app.data branches=503 -- /usr/bin/python3.11 -S -c 'sorted(map(str, range(9999)))'")
        )
        build_id = re.search(r"Build ID: (\w+)", self.run_here("readelf -n /usr/bin/python3.11").stdout)[1]
        self.run_here(
            f"eu-unstrip /usr/bin/python3.11 /usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug -o python3.11"
        )
        self.assert_same(
            self.pgen("app.data /usr/bin/python3.11"), self.peer("--perfdata=app.data --binary=python3.11")
        )


main()
