"""pgen report on real programs, and its page in a real browser."""
import html
import json
import os
import re

from harness import CLANG, DUKTAPE, PGEN, PROGRAMS, SIMPMU, WORKLOADS, Case, main, recorded

HOSTILE = "</script><img><!--<script>"
# Runs after the page's own script. Clicks go to whatever is drawn in the middle of an element.
VISITOR = """
const all = (selector) => [...document.querySelectorAll(selector)], texts = (s) => all(s).map((e) => e.textContent);
function click(element) {
  element.scrollIntoView({block: "center"});
  const box = element.getBoundingClientRect();
  document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).click();
}
const NAMES = "#functions tbody .name", seen = {by_share: texts(NAMES), data: texts("#data .name")};
seen.vtables = texts("#vtables .name");
seen.listing = byId("listing").textContent;
click(all("#functions th button").at(-1));
seen.by_name = texts(NAMES);
byId("search").value = "OPERATOR<";
byId("search").dispatchEvent(new Event("input"));
seen.found = texts(NAMES);
click(all(NAMES)[0]);
seen.clicked = byId("listing-name").textContent;
click(all("#heat .link")[0]);
seen.by_heat = byId("listing-name").textContent;
click(all("#flame div").find((box) => box.title.startsWith("</")));
seen.zoomed = all("#flame div").map((box) => [box.title.split("\\n")[0], box.style.width]);
seen.backgrounds = [getComputedStyle(document.body).backgroundColor];
click(byId("theme"));
seen.backgrounds.push(getComputedStyle(document.body).backgroundColor);
seen.curve = document.querySelector("#curve path").getTotalLength();
seen.foreign = all("img").length + performance.getEntriesByType("resource").length;
document.body.replaceChildren(make("pre", {}, JSON.stringify(seen)));
"""


def shapes(*more):
    build = f"clang++-22 -O2 -g -fuse-ld=lld -Wl,--build-id {WORKLOADS}/shapes.cpp -o app"
    return recorded(build, *more, arguments="300", options="branches=101 loads=53")


class Report(Case):
    def report(self, arguments=""):
        return json.loads(self.run_here(f"{PGEN} report app.data app --json {arguments}").stdout)

    def test_an_indirect_call_has_its_targets_and_vtables(self):
        self.use(shapes())
        function = self.report("--function=total_area")["functions"][0]
        instructions = [instruction for block in function["blocks"] for instruction in block["instructions"]]
        for key, pattern in ("targets", "{}::area(long) const"), ("vtables", "vtable for {}"):
            counts = max((instruction.get(key, []) for instruction in instructions), key=len)
            total = sum(item["count"] for item in counts)
            for item, (name, share) in zip(counts, [("Square", 0.6), ("Circle", 0.3), ("Triangle", 0.1)], strict=True):
                self.assertEqual(item["name"], pattern.format(name))
                self.assertAlmostEqual(item["count"] / total, share, delta=0.03)
        self.assertIn("shapes.cpp", {instruction["file"] for instruction in instructions})

    def test_the_density_is_bolts_and_threads_change_nothing(self):
        build = f"{CLANG} -g -fuse-ld=lld -Wl,--emit-relocs -fno-omit-frame-pointer {DUKTAPE} -o app"
        self.use(recorded(build, arguments=f"{WORKLOADS}/mix.js 2", options="branches=1009 callchain=on"))
        line = self.run_here(f"{PGEN} app.data app --format=bolt --show-density").stdout
        self.assertIn(f">= {self.report()['density']:.1f} account", line)
        pages = {self.run_here(f"{PGEN} report app.data app --html=- -j{jobs}").stdout for jobs in (1, 5)}
        self.assertEqual(len(pages), 1)
        self.assertRegex(pages.pop(), r'\["main",\d,\d+,false\]')

    def test_code_that_nothing_describes_is_not_its_neighbours(self):
        (self.folder / "a.c").write_text(
            'int named(void) { return 1; } int __alias(void) __attribute__((alias("named")));'
            'static void spin(void) { asm(".fill 999, 1, 0x90"); for (volatile int i = 0; i < 99999; i++); }'
            "int main(void) { spin(); for (int i = 0; i < 9999; i++) __alias(); }"
        )
        self.run_here("gcc -fno-asynchronous-unwind-tables -rdynamic -s a.c -o app")
        self.run_here(f"{SIMPMU} out=app.data branches=101 -- ./app")
        report = self.report()
        shares = {function["name"]: function["share"] for function in report["functions"]}
        self.assertTrue(0.03 < shares["named"] < 0.15, shares)
        self.assertIn("in no function that is listed; give its symbols", " ".join(report["notes"]))

    def test_rust_names_are_demangled(self):
        self.use(recorded(f"rustc -O -g {PROGRAMS}/words.rs -o app"))
        names = [function["name"] for function in self.report()["functions"]]
        self.assertIn("words::main", names)
        self.assertFalse([name for name in names if "$LT$" in name or name.startswith(("_ZN", "_R"))])

    def test_the_page_works_in_a_browser(self):
        rename = f"'_ZNK6Square4areaEl={HOSTILE}' --redefine-sym _ZNK6Circle4areaEl=_ZN6CircleltEl"
        self.use(shapes(f"objcopy app --redefine-sym {rename}"))
        page = self.run_here(f"{PGEN} report app.data app --html=-").stdout
        self.assertNotRegex(page, r"https?:|url\(|@import")
        (self.folder / "page.html").write_text(page.replace("</body>", f"<script>{VISITOR}</script></body>"))
        browser = "chromium --headless --disable-background-networking --user-data-dir=browser"
        browser += " --no-sandbox" if os.geteuid() == 0 else ""  # it does not start as root otherwise
        result = self.run_here(f"{browser} --window-size=1400,900 --enable-logging=stderr --dump-dom page.html")
        self.assertEqual(re.findall("CONSOLE.*", result.stderr), [])
        seen = json.loads(html.unescape(re.search(r"<pre>(.*)</pre>", result.stdout)[1]))
        self.assertEqual(seen["by_share"][1:3], [HOSTILE, "Circle::operator<(long)"])
        self.assertEqual(seen["by_name"], sorted(seen["by_share"]))
        self.assertEqual([seen["found"], seen["clicked"]], [["Circle::operator<(long)"], "Circle::operator<(long)"])
        self.assertIn(seen["by_heat"], set(seen["by_share"]) - {seen["clicked"]})
        self.assertIn(f"60% to {HOSTILE}", seen["listing"])
        self.assertIn("hot_table", seen["data"])
        self.assertEqual(seen["vtables"][0], "vtable for Square")
        self.assertEqual(seen["zoomed"], [["all", "100%"], [HOSTILE, "100%"]])
        self.assertNotEqual(*seen["backgrounds"])
        self.assertGreater(seen["curve"], 100)
        self.assertEqual(seen["foreign"], 0)


main()
