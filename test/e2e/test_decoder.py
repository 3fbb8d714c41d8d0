"""Every instruction has the length and kind that llvm-objdump gives it."""
import os
import re

from harness import CLANG, INDEX, PROGRAMS, VECTORS, Case, cases, main, need, prepared

X86_KINDS = (("call", r"call"), ("return", r"ret"), ("jump", r"jmp"), ("conditional", r"j|loop|xbegin"))
ARM_KINDS = (("call", r"bl$|blr"), ("return", r"ret"), ("jump", r"b$|br$|bra"), ("conditional", r"bc?\.|cb|tbn?z"))
XXHASH = (
    f"-O3 -ffast-math -DXXH_IMPLEMENTATION -DXXH_STATIC_LINKING_ONLY -fPIC -shared -x c /usr/include/xxhash.h {VECTORS}"
)


class Decoder(Case):
    def check(self, binary, kinds, marker):
        listing = self.run_here(f"llvm-objdump-22 -d --debug-file-directory=/nonexistent {binary}").stdout
        self.assertTrue(re.search(marker, listing), f"no {marker} to decode")
        rows = re.findall(r"^ *(\w+): ([0-9a-f ]+?) *\t(?:(?:notrack|rep|bnd|addr32)\s+)?(\S+)", listing, re.MULTILINE)
        (self.folder / "addresses").write_text("".join(f"{row[0]}\n" for row in rows))
        decoded = self.run_here(f"{os.environ['DECODE']} {binary} <addresses").stdout.splitlines()
        self.assertEqual(len(decoded), len(rows))
        is_after_prefix = False
        for (address, code, mnemonic), ours in zip(rows, decoded):
            is_prefix = mnemonic in ("lock", "data16", "xacquire", "xrelease")  # listed as if they were instructions
            kind = next((kind for kind, pattern in kinds if re.match(pattern, mnemonic)), "other")
            if not is_prefix and not is_after_prefix:
                self.assertEqual(ours, f"{len(code.replace(' ', '')) // 2} {kind}", f"{mnemonic} at {address}")
            is_after_prefix = is_prefix

    @cases({"avx512": ("-march=sapphirerapids -mprefer-vector-width=512", "vpternlog"), "apx": ("-mapxf", "%r16")})
    def compiled_for(self, flags, marker):
        self.use(prepared(f"{CLANG} {flags} {XXHASH} -o app"))
        self.check("app", X86_KINDS, marker)

    def test_cxx_with_apx(self):
        self.use(prepared(f"{CLANG} -mapxf -fPIC -shared -I{PROGRAMS} {INDEX} -o app"))
        self.check("app", X86_KINDS, "push2|pushp")

    def test_the_c_library(self):
        need("/lib/x86_64-linux-gnu/libc.so.6")
        self.check("/lib/x86_64-linux-gnu/libc.so.6", X86_KINDS, "kmov")

    def test_the_aarch64_c_library(self):
        need("/usr/aarch64-linux-gnu/lib/libc.so.6")
        self.check("/usr/aarch64-linux-gnu/lib/libc.so.6", ARM_KINDS, "ldadd")


main()
