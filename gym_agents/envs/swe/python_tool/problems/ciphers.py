"""Toy ciphers, whose keys are small enough to find."""

import hashlib
import itertools
import math
import random
import string

from gym_agents.envs.swe.python_tool.problem import Problem, code
from gym_agents.envs.swe.python_tool.problems.materials import (
    ASK_FOR_PASSPHRASE,
    OPENING,
    lines,
    note,
    print_passphrase,
    words,
)


def shift(rng: random.Random, level: int) -> Problem:
    passphrase, text = note(rng, 20)
    if level == 2:
        text = f"{words(rng, rng.randint(20, 60))}. {text}"
    key = rng.sample(range(1, 26), rng.randint(3, 6) if level else 1)
    shifts = itertools.cycle(key)
    hidden = "".join(
        string.ascii_lowercase[(ord(sign) - ord("a") + next(shifts)) % 26] if sign.isalpha() else sign
        for sign in text
    )
    method = "Every letter of message.txt was moved the same number of places along the alphabet"
    if level:
        method = (
            "message.txt is in a Vigenère cipher with a key of 3 to 6 letters, which moves on only at letters"
        )
    return Problem(
        f'{method}. The original {"somewhere holds" if level == 2 else "begins with"} "{OPENING.strip()}", '
        f"then the passphrase and a full stop. {ASK_FOR_PASSPHRASE}",
        passphrase,
        code(
            f"""
            text = open("message.txt").read()
            letters = [ord(c) - 97 for c in text if c.isalpha()]
            crib = [ord(c) - 97 for c in "{OPENING.replace(" ", "")}"]
            def keys():
                for start in range(len(letters) - len(crib)):
                    shifts = [(a - b) % 26 for a, b in zip(letters[start:], crib)]
                    for size in range(1, 7):
                        if shifts[size:] == shifts[:-size]:
                            yield [shifts[(i - start) % size] for i in range(size)]
            key = next(keys())
            plain = (chr(97 + (n - key[i % len(key)]) % 26) for i, n in enumerate(letters))
            message = "".join(next(plain) if c.isalpha() else c for c in text)
            """,
            print_passphrase("message"),
        ),
        {"message.txt": lines([hidden])},
    )


def xor(rng: random.Random, level: int) -> Problem:
    passphrase, text = note(rng, 30)
    if level == 2:
        text = f"{words(rng, rng.randint(20, 60))}. {text}"
    key = rng.sample(range(128, 256), rng.randint(3, 8) if level else 1)
    size = "a repeating key of 3 to 8 bytes" if level else "one and the same byte"
    return Problem(
        f"The bytes of an ASCII text were combined by exclusive or with {size}, giving message.bin. The text "
        f'{"somewhere holds" if level == 2 else "begins with"} "{OPENING}", then the passphrase and a full '
        f"stop. {ASK_FOR_PASSPHRASE}",
        passphrase,
        code(
            f"""
            data, crib = open("message.bin", "rb").read(), b"{OPENING}"
            def keys():
                for start in range(len(data) - len(crib)):
                    stream = [a ^ b for a, b in zip(data[start:], crib)]
                    for size in range(1, 9):
                        if stream[size:] == stream[:-size]:
                            yield [stream[(i - start) % size] for i in range(size)]
            key = next(keys())
            message = bytes(byte ^ key[i % len(key)] for i, byte in enumerate(data)).decode()
            """,
            print_passphrase("message"),
        ),
        {"message.bin": bytes(byte ^ mask for byte, mask in zip(text.encode(), itertools.cycle(key)))},
    )


def rsa(rng: random.Random, level: int) -> Problem:
    passphrase, text = note(rng, 0)
    bits, exponent = (14, 20, 32)[level], 65537
    factors: set[int] = set()
    while len(factors) < 2:
        candidate = rng.getrandbits(bits) | 1 << (bits - 1) | 1
        if (candidate - 1) % exponent and all(candidate % n for n in range(3, math.isqrt(candidate) + 1, 2)):
            factors.add(candidate)
    modulus, size = math.prod(factors), (2 * bits - 2) // 8
    padded = text.encode() + b" " * (-len(text) % size)
    blocks = [int.from_bytes(padded[at : at + size]) for at in range(0, len(padded), size)]
    by_trial = "p = next(d for d in range(2, n) if n % d == 0)"
    by_rho = """
        from math import gcd
        p, c = n, 0
        while p == n:
            slow, fast, p, c = 2, 2, 1, c + 1
            while p == 1:
                slow, fast = (slow**2 + c) % n, ((fast**2 + c) ** 2 + c) % n
                p = gcd(slow - fast, n)
    """
    return Problem(
        f"Each line of blocks.txt is {size} bytes of an ASCII text, read as a big-endian number and "
        f"encrypted by textbook RSA with n = {modulus} and e = {exponent}. The text states a passphrase. "
        f"{ASK_FOR_PASSPHRASE}",
        passphrase,
        code(
            f"n = {modulus}",
            by_rho if level == 2 else by_trial,
            f"""
            d = pow({exponent}, -1, (p - 1) * (n // p - 1))
            blocks = [pow(int(line), d, n).to_bytes({size}, "big") for line in open("blocks.txt")]
            message = b"".join(blocks).decode()
            """,
            print_passphrase("message"),
        ),
        {"blocks.txt": lines(pow(block, exponent, modulus) for block in blocks)},
    )


def checksum(rng: random.Random, level: int) -> Problem:
    alphabet, length, signs = (
        (string.digits, 4, "digits"),
        (string.digits, 5, "digits"),
        ("ABCDEFGHJKLMNPQRSTUVWXYZ", 4, "capital letters other than I and O"),
    )[level]
    missing = "".join(rng.choices(alphabet, k=length))
    before, after = f"{words(rng, 1)}-{rng.randrange(100, 1000)}-", f"-{words(rng, 1)}"
    algorithm = rng.choice(("md5", "sha1", "sha256"))
    digest = hashlib.new(algorithm, f"{before}{missing}{after}".encode(), usedforsecurity=False).hexdigest()
    return Problem(
        f"A label reads {before}{'?' * length}{after}, where the question marks hide {signs}. "
        f"The whole label's {algorithm} digest is {digest}. What is the whole label?",
        f"{before}{missing}{after}",
        code(f"""
            import hashlib, itertools
            for signs in itertools.product("{alphabet}", repeat={length}):
                label = "{before}" + "".join(signs) + "{after}"
                if hashlib.{algorithm}(label.encode()).hexdigest() == "{digest}":
                    print(label)
                    break
        """),
    )
