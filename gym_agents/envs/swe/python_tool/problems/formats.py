"""Messages in encodings and file formats that have to be taken apart."""

import base64
import heapq
import json
import random
import struct
import zlib
from collections import Counter
from collections.abc import Callable

from gym_agents.envs.swe.python_tool.problem import Problem, code
from gym_agents.envs.swe.python_tool.problems.materials import (
    ASK_FOR_PASSPHRASE,
    OPENING,
    lines,
    note,
    print_passphrase,
    table,
    words,
)

_LAYERS: dict[str, Callable[[bytes], bytes]] = {
    "base16": base64.b16encode,
    "base32": base64.b32encode,
    "base64": base64.b64encode,
    "base85": base64.b85encode,
}


def layers(rng: random.Random, level: int) -> Problem:
    passphrase, text = note(rng, 6)
    applied = rng.choices(list(_LAYERS), k=rng.randint(*((2, 3), (4, 6), (6, 8))[level]))
    content = text.encode()
    for name in applied:
        content = _LAYERS[name](content)[:: -1 if level == 2 and rng.random() < 0.5 else 1]
    method = f"with {', then '.join(applied)}"
    if level:
        method = f"{len(applied)} times over, each time with base16, base32, base64 or base85"
    reversal = " After some of the rounds it was also reversed." if level == 2 else ""
    told = f"""
        for decode in [{", ".join(f"base64.b{name[4:]}decode" for name in reversed(applied))}]:
            data = decode(data)
        message = data.decode()
    """
    searched = f"""
        def peel(data):
            for decode in (base64.b16decode, base64.b32decode, base64.b64decode, base64.b85decode):
                for form in {"(data, data[::-1])" if level == 2 else "[data]"}:
                    try:
                        inner = decode(form)
                    except ValueError:
                        continue
                    if inner.isascii():
                        yield inner
        found = [data]
        for _ in range({len(applied)}):
            found = [inner for outer in found for inner in peel(outer)]
        message = next(text for text in found if text.startswith(b"{OPENING}")).decode()
    """
    return Problem(
        f'A text that begins with "{OPENING.strip()}" was encoded {method}, as by Python\'s base64 module.'
        f"{reversal} The result is message.txt. {ASK_FOR_PASSPHRASE}",
        passphrase,
        code(
            'import base64\ndata = open("message.txt", "rb").read()',
            searched if level else told,
            print_passphrase("message"),
        ),
        {"message.txt": content},
    )


def prefix_code(rng: random.Random, level: int) -> Problem:
    passphrase, text = note(rng, 20)
    text = f"{words(rng, rng.randint(20, 60))}. {text}"
    codes = dict.fromkeys(sorted(set(text)), "")
    trees = sorted((count, sign) for sign, count in Counter(text).items())
    while len(trees) > 1:
        (light, zeros), (heavy, ones) = heapq.heappop(trees), heapq.heappop(trees)
        codes |= {sign: "01"[sign in ones] + codes[sign] for sign in zeros + ones}
        heapq.heappush(trees, (light + heavy, zeros + ones))
    shown: dict[str, str] | dict[str, int] = codes
    meaning, loading = "its code", "codes = {bits: sign for sign, bits in given.items()}"
    if level == 2:
        shown = lengths = {sign: len(bits) for sign, bits in codes.items()}
        taken = 0.0
        for sign in sorted(lengths, key=lambda sign: (lengths[sign], sign)):
            codes[sign] = f"{int(taken * 2 ** lengths[sign]):0{lengths[sign]}b}"
            taken += 2.0 ** -lengths[sign]
        meaning = (
            "the length of its code. The codes are canonical: ordered by length and then by character, they "
            "count up from all zeros, and zeros are appended whenever the length grows"
        )
        loading = """
            codes, number, last = {}, 0, 0
            for length, sign in sorted((length, sign) for sign, length in given.items()):
                number <<= length - last
                codes[format(number, f"0{length}b")] = sign
                number, last = number + 1, length
        """
    bits = "".join(codes[sign] for sign in text)
    name, content, form = "bits.txt", lines([bits]), "as zeros and ones"
    reading = 'bits = open("bits.txt").read().strip()'
    if level:
        bits += "0" * (-len(bits) % 8)
        name, content = "bits.bin", int(bits, 2).to_bytes(len(bits) // 8)
        form = "packed into bytes, highest bit first and padded with zeros"
        reading = 'bits = "".join(format(byte, "08b") for byte in open("bits.bin", "rb").read())'
    return Problem(
        f"{name} holds a text in a prefix code, {form}. For each character, codes.json gives {meaning}. "
        f"Somewhere the text states a passphrase. {ASK_FOR_PASSPHRASE}",
        passphrase,
        code(
            'import json\ngiven = json.load(open("codes.json"))',
            loading,
            reading,
            """
            message, pending = "", ""
            for bit in bits:
                pending += bit
                if pending in codes:
                    message, pending = message + codes[pending], ""
            """,
            print_passphrase("message"),
        ),
        {name: content, "codes.json": lines([json.dumps(shown)])},
    )


def packets(rng: random.Random, level: int) -> Problem:
    order, endian = rng.choice((("<", "little"), (">", "big")))
    wanted, total, content = rng.randint(1, 4), 0, b""
    for _ in range(rng.randint(150, 300)):
        channel = rng.randint(1, 4)
        samples = [rng.randint(-9000, 30_000) for _ in range(rng.randint(1, 6) if level else 1)]
        packet = bytes([channel, len(samples)][: 1 + bool(level)])
        packet += struct.pack(f"{order}{len(samples)}h", *samples)
        is_sound = level < 2 or rng.random() < 0.8
        if level == 2:
            packet += bytes([(sum(packet) + (0 if is_sound else rng.randint(1, 255))) % 256])
        content += packet
        total += sum(samples) if channel == wanted and is_sound else 0
    layout = "a byte that counts its samples, and those samples" if level else "and one sample"
    check = (
        " A packet ends with one more byte: the sum of its other bytes modulo 256. Ignore packets in which "
        "that is wrong."
    )
    return Problem(
        f"capture.bin is a run of packets. Each has a byte for its channel, {layout}. A sample is a signed "
        f"16-bit {endian}-endian number.{check * (level == 2)} What is the sum of the samples on channel "
        f"{wanted}?",
        total,
        code(f"""
            import struct
            data, at, total = open("capture.bin", "rb").read(), 0, 0
            while at < len(data):
                count, start = {"data[at + 1], at + 2" if level else "1, at + 1"}
                end = start + 2 * count
                if data[at] == {wanted}{" and sum(data[at:end]) % 256 == data[end]" * (level == 2)}:
                    total += sum(struct.unpack(f"{order}{{count}}h", data[start:end]))
                at = end{" + 1" * (level == 2)}
            print(total)
        """),
        {"capture.bin": content},
    )


def fragments(rng: random.Random, level: int) -> Problem:
    passphrase, text = note(rng, 15)
    text = f"{words(rng, rng.randint(20, 50))}. {text}"
    pieces = [text[at : at + 3].encode() for at in range(0, len(text), 3)]
    ids = rng.sample(range(1000, 10_000), len(pieces))
    if level == 0:
        ids.sort()
    rows = [
        (own, following, piece.hex(), zlib.crc32(piece))
        for own, following, piece in zip(ids, [*ids[1:], ""], pieces, strict=True)
    ]
    if level == 2:
        spoiled = [(own, crc) for own, _, _, crc in rng.sample(rows, len(rows) // 2)]
        rows += [(own, rng.choice(ids), f"{rng.getrandbits(23) | 1 << 23:x}", crc) for own, crc in spoiled]
    rng.shuffle(rows)
    order = "Each names the id of the next, and the last names none" if level else "Their ids give the order"
    check = " Rows whose crc is not the CRC-32 of their bytes are damaged copies."
    chained = """
        by_id = {row["id"]: row for row in rows}
        (first,) = set(by_id) - {row["next"] for row in rows}
        rows = [by_id[first]]
        while rows[-1]["next"]:
            rows.append(by_id[rows[-1]["next"]])
    """
    return Problem(
        f"fragments.csv holds the pieces of an ASCII text, in hexadecimal. {order}.{check * (level == 2)} "
        f"Somewhere the text states a passphrase. {ASK_FOR_PASSPHRASE}",
        passphrase,
        code(
            'import csv, zlib\nrows = list(csv.DictReader(open("fragments.csv")))',
            'rows = [r for r in rows if zlib.crc32(bytes.fromhex(r["hex"])) == int(r["crc"])]' * (level == 2),
            chained if level else 'rows.sort(key=lambda row: int(row["id"]))',
            'message = bytes.fromhex("".join(row["hex"] for row in rows)).decode()',
            print_passphrase("message"),
        ),
        {"fragments.csv": table("id,next,hex,crc", rows)},
    )
