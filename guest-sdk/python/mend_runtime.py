"""Stops a leak in the runtime that componentize-py 0.25.1 links into each component.

Its `wit_dylib_pop_list` copies every `bytes` that goes to the host, and nothing frees the copy. So each
stored string, list and event would stay in guest memory for good. Python code never sees that copy, which
is why the fix is made in the component: the export is pointed at a new function, which calls the old one and
then has the copy freed when the call to the host is over.

With a runtime that frees the copy itself, this would free it twice. So check that when the version changes.
"""

from collections.abc import Iterable

HEADER_BYTES = 8
# A section of a component.
MODULE = 1
# Sections of a module.
IMPORTS, FUNCTIONS, EXPORTS, CODE = 2, 3, 7, 10
# What a module imports or exports.
FUNCTION, TABLE, MEMORY, GLOBAL = range(4)

POP_LIST, DEALLOC_BYTES = b"wit_dylib_pop_list", b"wit_dylib_dealloc_bytes"

Section = tuple[int, bytes]


class Cursor:
    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at = data, at

    def number(self) -> int:
        number = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            number |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return number

    def sized(self) -> bytes:
        size = self.number()
        self.at += size
        return self.data[self.at - size : self.at]


def leb(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + leb(number >> 7)


def sized(data: bytes) -> bytes:
    return leb(len(data)) + data


def split(binary: bytes) -> list[Section]:
    cursor, sections = Cursor(binary, HEADER_BYTES), []
    while cursor.at < len(binary):
        sections.append((cursor.number(), cursor.sized()))
    return sections


def join(original: bytes, sections: Iterable[Section]) -> bytes:
    return original[:HEADER_BYTES] + b"".join(leb(sort) + sized(content) for sort, content in sections)


def appended(items: bytes, item: bytes) -> bytes:
    cursor = Cursor(items)
    count = cursor.number()
    return leb(count + 1) + items[cursor.at :] + item


def count_imported_functions(section: bytes) -> int:
    cursor, count = Cursor(section), 0
    for _ in range(cursor.number()):
        cursor.sized()
        cursor.sized()
        sort = cursor.number()
        count += sort == FUNCTION
        if sort in (TABLE, GLOBAL):
            cursor.number()
        first = cursor.number()
        if sort in (TABLE, MEMORY):
            # The least size, and the greatest if the first number says that there is one.
            for _ in range(1 + (first & 1)):
                cursor.number()
    return count


def read_exports(section: bytes) -> dict[bytes, tuple[int, int]]:
    cursor = Cursor(section)
    return {cursor.sized(): (cursor.number(), cursor.number()) for _ in range(cursor.number())}


def wrapper(pop_list: int, dealloc_bytes: int) -> bytes:
    """It takes `(call, type, out)`. The address of the copy is at `out`, or 0 for a list of another type."""
    get_call, get_type, get_out, get_size = (bytes([0x20, local]) for local in range(4))
    one_i32_local, set_size, load, one = b"\x01\x01\x7f", b"\x21\x03", b"\x28\x02\x00", b"\x41\x01"
    call, begin_if, end = b"\x10", b"\x04\x40", b"\x0b"
    pop = get_call + get_type + get_out + call + leb(pop_list) + set_size
    # The two ones are the alignment, and "not until the call is over".
    free = get_call + get_out + load + get_size + one + one + call + leb(dealloc_bytes)
    return sized(one_i32_local + pop + get_out + load + begin_if + free + end + get_size + end)


def mend_module(module: bytes) -> bytes:
    sections = split(module)
    content = dict(sections)
    exports = read_exports(content.get(EXPORTS, b"\0"))
    if POP_LIST not in exports or CODE not in content:
        return module
    imported, pop_list = count_imported_functions(content[IMPORTS]), exports[POP_LIST][1]
    cursor = Cursor(content[FUNCTIONS])
    signatures = [cursor.number() for _ in range(cursor.number())]
    exports[POP_LIST] = (FUNCTION, imported + len(signatures))
    entries = (sized(name) + leb(sort) + leb(index) for name, (sort, index) in exports.items())
    changed = {
        FUNCTIONS: appended(content[FUNCTIONS], leb(signatures[pop_list - imported])),
        EXPORTS: leb(len(exports)) + b"".join(entries),
        CODE: appended(content[CODE], wrapper(pop_list, exports[DEALLOC_BYTES][1])),
    }
    return join(module, ((sort, changed.get(sort, old)) for sort, old in sections))


def mend(component: bytes) -> bytes:
    sections = split(component)
    mended = [(sort, mend_module(content) if sort == MODULE else content) for sort, content in sections]
    if sum(old != new for old, new in zip(sections, mended, strict=True)) != 1:
        raise ValueError("the component doesn't have the one runtime of componentize-py that this SDK knows")
    return join(component, mended)
