"""count_results.py TESTLOG.json...: adds up the TAP results in meson's logs."""
import json
import re
import sys

passed = failed = skipped = 0
for path in sys.argv[1:]:
    for program in map(json.loads, open(path)):
        results = re.findall(r"^(?:not )?ok .*", program["stdout"], re.MULTILINE)
        skips = sum("# SKIP" in line for line in results)
        failures = sum(line.startswith("not") and "# SKIP" not in line for line in results)
        passed += len(results) - skips - failures
        failed += failures or program["result"] not in ("OK", "SKIP")
        skipped += skips
print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))
sys.exit(1 if failed or not passed else 0)
