"""Vtable types, on a program whose virtual calls see three types in the ratio 6 : 3 : 1."""
import re

from harness import PGEN, SIMPMU, WORKLOADS, Case, cases, main, need, prepared

BUILD = f"clang++-22 -O2 -g -fdebug-info-for-profiling -fuse-ld=lld {WORKLOADS}/shapes.cpp"
PEER_INPUTS = "--perfdata=branches.data --data-access-perftrace=loads.txt --binary=app"


class Vtables(Case):
    def record(self, *build):
        need("qemu-x86_64", "perf")
        self.use(
            prepared(
                *build,
                f"{SIMPMU} out=both.data branches=1009 loads=233 -- ./app 300",
                f"{SIMPMU} out=branches.data branches=1009 -- ./app 300",
                f"{SIMPMU} out=loads.data branches=0 loads=233 -- ./app 300",
                "perf report -D -i loads.data >loads.txt",
            )
        )

    def assert_mix(self, profile):
        counts = re.search(r"vtables _ZTV6Circle:(\d+) _ZTV6Square:(\d+) _ZTV8Triangle:(\d+) \n", profile).groups()
        circles, squares, triangles = map(int, counts)
        self.assertAlmostEqual(circles + squares + triangles, 300 * 1000 / 233, delta=130)
        self.assertAlmostEqual(squares / triangles, 6, delta=1.5)
        self.assertAlmostEqual(circles / triangles, 3, delta=0.8)

    def test_equal_to_the_peer_without_pie(self):
        self.record(f"{BUILD} -no-pie -o app")
        self.assert_same(self.pgen(PEER_INPUTS), self.peer(PEER_INPUTS))
        for options in ("", "--extbinary-write-vtable-type-prof"):
            self.run_here(f"{PGEN} {PEER_INPUTS} {options} -o ours.prof")
            self.run_here(f"llvm-profgen-22 {PEER_INPUTS} {options} -o theirs.prof && cmp ours.prof theirs.prof")

    def test_a_pie_in_one_file_in_two_and_as_text(self):
        self.record(f"{BUILD} -pie -o app")
        self.assert_mix(self.pgen("both.data app"))
        self.assert_mix(self.pgen("branches.data loads.data app"))
        self.assert_same(self.pgen(PEER_INPUTS), self.pgen("branches.data loads.data app"))
        self.run_here(f"{PGEN} both.data app --format=fleet")
        self.assert_same(self.pgen("app.fleet app"), self.pgen("both.data app"))
        self.assertIn("--extbinary-write-vtable-type-prof", self.run_here(f"{PGEN} both.data app").stderr)

    @cases({"data_mappings": "", "no_data_mappings": "/MMAP2.*: r.-p/d"})
    def a_shared_library_with(self, edit):
        self.record(f"{BUILD} -fPIC -shared -o libshapes.so", "clang++-22 ./libshapes.so -o app")
        self.run_here(f"sed -i '{edit}' loads.txt")
        self.assert_mix(self.pgen("branches.data loads.txt libshapes.so"))


main()
