"""peer_script.py BINARY <SCRIPT: drops what llvm-profgen would: samples in a prologue or an epilogue."""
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

segments = subprocess.run(["readelf", "-lW", sys.argv[1]], capture_output=True, text=True).stdout
code_offset, code_address = (int(word, 16) for word in re.search(r"LOAD +(\w+) (\w+) .* R E ", segments).groups())
sample, bias = [], None
for line in sys.stdin:
    mapping = bias is None and re.search(r"\[(\w+)\(\w+\) @ (\w+)", line)
    if mapping:  # the program's is the first
        bias = int(mapping[1], 16) - int(mapping[2], 16) - (code_address - code_offset)
    sample.append(line)
    if not line.startswith("\t"):
        if len(sample) == 1 or f"{int(sample[0], 16) - bias:x}" not in dropped:
            sys.stdout.writelines(sample)
        sample = []
