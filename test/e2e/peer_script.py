"""peer_script.py BINARY <SCRIPT: drops the samples that llvm-profgen would, as their leaf is in a prologue or epilogue."""
import re
import subprocess
import sys

listing = subprocess.run(["llvm-objdump-22", "-d", "--no-show-raw-insn", sys.argv[1]], capture_output=True, text=True)
dropped = set()
for function in listing.stdout.split("\n\n"):
    instructions = re.findall(r"^ *(\w+): *\t(\w+)", function, re.MULTILINE)
    dropped.update(address for address, _ in instructions[:2])
    for index, (address, mnemonic) in enumerate(instructions):
        if mnemonic.startswith("ret"):
            dropped.update((address, instructions[index - 1][0]))

sample = []
for line in sys.stdin:
    sample.append(line)
    if not line.startswith("\t"):
        if sample[0].strip() not in dropped:
            sys.stdout.writelines(sample)
        sample = []
