"""What `meson install` brings, and the loops in docs/build-systems.md."""
import os
import re
import shlex
import shutil

from harness import PGEN, ROOT, Case, cases, main, need

BUILD = os.environ["BUILD"]
COMPLETIONS = ROOT / "share/completions"
BASH = """bash -c 'source {0}/pgen.bash; COMP_WORDS=({1}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
    _pgen; printf "%s\\n" "${{COMPREPLY[@]}}"'"""
FISH = """fish --no-config -c 'source {0}/pgen.fish; complete --do-complete "{1}"'"""
# zsh completes only on a terminal. The line is then run, by a pgen that prints its arguments.
ZSH = """zsh -fc 'zmodload zsh/zpty; zpty shell zsh -fi
    zpty -w shell "fpath=({0} \\$fpath); autoload compinit; compinit -uD; pgen() {{ echo GOT \\$* END; exit }}"
    zpty -w shell "{1}\t"; zpty -r shell'"""


class Install(Case):
    def test_the_manual_and_the_completions_list_todays_options(self):
        for path in [ROOT / "share/pgen.1", *COMPLETIONS.iterdir()]:
            listed = self.run_here(f"{BUILD}/test/option_lists {path}").stdout
            self.assertEqual(path.read_text(), listed, "run ./dev format")

    def test_help_manual_completions_and_docs_agree(self):
        def options(text):
            return set(re.findall(r"(?m)^ +(?:-\w, )?--([a-z][\w-]+)(?:=\S*)?(?: |$)", text))

        common = options(self.run_here(f"{PGEN} --help").stdout)
        everything = options(self.run_here(f"{PGEN} --help-hidden").stdout)
        self.assertLess({"output", "html"}, common)
        manual = self.run_here(f"env MANWIDTH=999 man --warnings -l {ROOT}/share/pgen.1")
        self.assertEqual((options(manual.stdout), manual.stderr), (everything, ""))
        for shell in BASH, FISH:
            offers = [self.run_here(shell.format(COMPLETIONS, f"pgen {line}")).stdout for line in ("--", "report --")]
            self.assertEqual(set(re.findall(r"(?m)^--([\w-]+)", "".join(offers))), everything)
        docs = (ROOT / "docs/usage.md").read_text() + (ROOT / "docs/report.md").read_text()
        self.assertEqual({name for name in common if f"--{name}" not in docs}, set())

    def test_each_shell_completes_commands_options_and_formats(self):
        for line, expected in ("rep", "report"), ("report --min", "--min-density"), ("--format=bolt-", "bolt-preagg"):
            self.assertIn(expected, self.run_here(BASH.format(COMPLETIONS, f"pgen {line.replace('=', ' = ')}")).stdout)
            self.assertIn(expected, self.run_here(FISH.format(COMPLETIONS, f"pgen {line}")).stdout)
            self.assertRegex(self.run_here(ZSH.format(COMPLETIONS, f"pgen {line}")).stdout, f"GOT .*{expected}")
        self.assertNotIn("--html", self.run_here(BASH.format(COMPLETIONS, "pgen --h")).stdout)

    def test_install_brings_everything(self):
        self.run_here(f"meson install -C {BUILD} --no-rebuild --destdir {self.folder}")
        shared = ["man/man1/pgen.1", "pgen/hot-cold.lds", "bash-completion/completions/pgen", "doc/pgen/docs/usage.md"]
        for name in [*shared, "zsh/site-functions/_pgen", "fish/vendor_completions.d/pgen.fish"]:
            self.assertTrue((self.folder / "usr/local/share" / name).is_file(), name)
        self.assertRegex(self.run_here("env usr/local/bin/pgen --version").stdout, "^pgen ")

    @cases(
        {
            "meson": ("Meson", "clang-22 -O2 -xir -c build/app.p/app.c.o -o app.o"),
            "cmake": ("CMake", ""),
            "cargo": ("Cargo", "cargo rustc --release -- --emit=obj"),
        }
    )
    def loop(self, heading, make_objects):
        need(heading.lower(), "perf", "clang-22")
        shutil.copytree(ROOT / "docs/examples", self.folder, dirs_exist_ok=True)
        section = (ROOT / "docs/build-systems.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
        script = "\n".join(re.findall(r"(?m)^    (.*)", section)).replace("=clang ", "=clang-22 ")
        path = f"{os.path.dirname(PGEN)}:{os.environ['PATH']}"
        self.run_here(f"env PATH={shlex.quote(path)} bash -ec {shlex.quote(script + chr(10) + make_objects)}")
        objects = b"".join(path.read_bytes() for path in self.folder.rglob("app*.o"))
        self.assertIn(b".text.hot", objects, "the compiler found no hot function in the profile")


main()
