"""restore.py RECORDING STEM: stores a one-event simpmu recording again, in the ways that perf can.

STEM-pipe.data is in the pipe format. STEM-z.data is compressed, and STEM-z.zst has the same bytes for zstd alone.
STEM-many.data spreads the samples over 10,000 processes, each at its own load address.
"""
import array
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

MMAP2, SAMPLE, ATTR, COMPRESSED, FEATURE_COMPRESSED = 10, 9, 64, 81, 27
PROCESSES, INTERLEAVED, PAYLOAD_SIZE = 10_000, 16, 60_000


def frame(kind: int, body: bytes) -> bytes:
    return struct.pack("IHH", kind, 0, 8 + len(body)) + body


def records(data: bytes) -> Iterator[bytes]:
    position = 0
    while position < len(data):
        (size,) = struct.unpack_from("H", data, position + 6)
        yield data[position : position + size]
        position += size


def as_file(head: bytes, data: bytes, feature: bytes = b"") -> bytes:
    bitmap = struct.pack("4Q", bool(feature) << FEATURE_COMPRESSED, 0, 0, 0)
    table = struct.pack("2Q", len(head) + len(data) + 16, len(feature))
    return head[:48] + struct.pack("Q", len(data)) + head[56:72] + bitmap + head[104:] + data + table + feature


def moved(record: bytes, process: int) -> bytes:
    """A mapping or a sample as it would be in another process. Mappings get the time 0."""
    words, shift, pid = array.array("Q", record), process << 12, (1000 + process) * 0x100000001
    if record[0] == MMAP2:
        words[1], words[2], words[-1] = pid, words[2] + shift, 0
    else:
        words[1], words[2] = words[1] + shift, pid
        for index in (*range(6, len(words), 3), *range(7, len(words), 3)):
            words[index] += shift
    return words.tobytes()


def spread(data: bytes) -> Iterator[bytes]:
    mappings = [record for record in records(data) if record[0] == MMAP2]
    samples = [record for record in records(data) if record[0] == SAMPLE]
    started = set()
    for index, sample in enumerate(samples):
        process = index * PROCESSES // len(samples) // INTERLEAVED * INTERLEAVED + index % INTERLEAVED
        if process not in started:
            started.add(process)
            yield from (moved(mapping, process) for mapping in mappings)
        yield moved(sample, process)


def main() -> None:
    whole, stem = Path(sys.argv[1]).read_bytes(), sys.argv[2]
    attrs, attrs_size, start, size = struct.unpack_from("4Q", whole, 24)
    head, data = whole[:start], whole[start : start + size]
    attr = frame(ATTR, whole[attrs : attrs + attrs_size - 16])
    Path(f"{stem}-pipe.data").write_bytes(whole[:8] + struct.pack("Q", 16) + attr + data)
    Path(f"{stem}-many.data").write_bytes(as_file(head, b"".join(spread(data))))
    packed = subprocess.run(["zstd", "-1", "--no-check"], input=data, stdout=subprocess.PIPE, check=True).stdout
    Path(f"{stem}-z.zst").write_bytes(packed)
    pieces = b"".join(frame(COMPRESSED, packed[at : at + PAYLOAD_SIZE]) for at in range(0, len(packed), PAYLOAD_SIZE))
    Path(f"{stem}-z.data").write_bytes(as_file(head, pieces, struct.pack("5I", 0, 1, 1, 16, 16 << 20)))


main()
