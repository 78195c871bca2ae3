"""The compression of code in a .p8.png.

"pxa" is a stream of bits, low bit first. A 1 is followed by a character, given as its index in a
move-to-front list. A 0 is followed by the offset and length of earlier text to copy. Before PICO-8
0.2.0, carts used the ":c:" format, which is only read here.
"""

from collections import defaultdict

_NEW, _OLD = b"\0pxa", b":c:\0"
_OLD_LETTERS = b"\0\n 0123456789abcdefghijklmnopqrstuvwxyz!#%(){}[]<>+=/*:;.,~_"
_TRIES = 48  # earlier places to try for each copy


def compress(code: bytes) -> bytes:
    """Code in the pxa format, with its header.

    >>> decompress(compress(b"spr(1) spr(2) spr(3)"))
    b'spr(1) spr(2) spr(3)'
    """
    front = bytearray(range(256))
    seen: defaultdict[bytes, list[int]] = defaultdict(list)
    parts = []
    at = 0
    following = _copy(code, 0, seen)
    while at < len(code):
        saving, length, bits = following
        seen[code[at : at + 3]].append(at)
        following = _copy(code, at + 1, seen)
        if saving <= 0 or following[0] > saving:  # a better copy may start one later
            place = front.index(code[at])
            front.insert(0, front.pop(place))
            extra = (place + 16).bit_length() - 5
            length, bits = 1, "1" * (extra + 1) + "0" + _bits(place + 16 - (16 << extra), 4 + extra)
        else:
            for inside in range(at + 1, at + length):
                seen[code[inside : inside + 3]].append(inside)
            following = _copy(code, at + length, seen)
        parts.append(bits)
        at += length
    stream = "".join(parts)
    body = int("0" + stream[::-1], 2).to_bytes(-(-len(stream) // 8), "little")
    return _NEW + len(code).to_bytes(2) + min(len(body) + 8, 0xFFFF).to_bytes(2) + body


def decompress(data: bytes) -> bytes:
    """Code in either format, or plain code. Damage raises IndexError or ValueError."""
    size = int.from_bytes(data[4:6])
    if data.startswith(_NEW):
        return _decompress_new(data[8:], size)
    if data.startswith(_OLD):
        return _decompress_old(data[8:], size)
    return data.partition(b"\0")[0]


def _copy(code: bytes, at: int, seen: dict[bytes, list[int]]) -> tuple[int, int, str]:
    """The best copy that starts here: about how many bits it saves, its length and its bits."""
    best, longest = (0, 0, ""), 2
    for start in seen.get(code[at : at + 3], [])[: -_TRIES - 1 : -1]:
        if at - start > 1 << 15 or at + longest >= len(code):
            break
        length = longest + 1
        if code[start : start + length] != code[at : at + length]:
            continue
        while at + length < len(code) and code[start + length] == code[at + length]:
            length += 1
        longest, back = length, at - start - 1
        kind, width = ("011", 5) if back < 32 else ("010", 10) if back < 1024 else ("00", 15)
        sevens, more = divmod(length - 3, 7)
        bits = kind + _bits(back, width) + "111" * sevens + _bits(more, 3)
        best = max(best, (7 * length - len(bits), length, bits))
    return best


def _bits(value: int, count: int) -> str:
    return f"{value:0{count}b}"[::-1]


def _decompress_new(data: bytes, size: int) -> bytes:
    stream = _bits(int.from_bytes(data, "little"), len(data) * 8)
    at = 0

    def take(count: int = 1) -> int:
        nonlocal at
        at += count
        return int(stream[at - count : at][::-1], 2)

    front, code = bytearray(range(256)), bytearray()
    while len(code) < size:
        if take():
            extra = 0
            while take() and extra < 5:
                extra += 1
            front.insert(0, front.pop(take(4 + extra) + (16 << extra) - 16))
            code.append(front[0])
            continue
        width = (5 if take() else 10) if take() else 15
        back = take(width) + 1
        if (width, back) == (10, 1):  # no copy, but plain bytes up to a zero
            code.extend(iter(lambda: take(8), 0))
            continue
        length = 3
        while (more := take(3)) == 7:
            length += 7
        for _ in range(length + more):
            code.append(code[-back])
    return bytes(code[:size])


def _decompress_old(data: bytes, size: int) -> bytes:
    code, at = bytearray(), 0
    while len(code) < size and data[at : at + 2] != b"\0\0":
        first = data[at]
        if 0 < first < len(_OLD_LETTERS):
            code.append(_OLD_LETTERS[first])
            at += 1
            continue
        second = data[at + 1]
        at += 2
        if first == 0:
            code.append(second)
            continue
        for _ in range((second >> 4) + 2):
            code.append(code[-((first - len(_OLD_LETTERS)) * 16 + (second & 15))])
    return bytes(code)
