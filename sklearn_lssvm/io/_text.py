"""Text files as people save them: reading them line by line, and replacing them safely."""

import codecs
import errno
import gzip
import os
import re
import shutil
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader, TextIOWrapper
from itertools import count
from pathlib import Path
from typing import IO

from sklearn_lssvm._warnings import warn

FilePath = str | os.PathLike[str]
Lines = Iterator[tuple[int, str]]

_GZIP = b"\x1f\x8b"
_OTHER_ARCHIVES = {
    _GZIP: "twice-compressed gzip",
    b"BZh91AY": "bzip2",
    b"\xfd7zXZ": "xz",
    b"\x28\xb5\x2f\xfd": "Zstandard",
    b"PK\x03\x04": "zip",
}
# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_WIDE_ENCODINGS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f\ufeff]")


def place(path: FilePath, line: int) -> str:
    """The start of every message about a line of a file."""
    return f"{os.fspath(path)}, line {line}"


def excerpt(text: str) -> str:
    """Quote text in a message, however long it is."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


def one_word(text: str) -> str:
    """Make text safe as a column: never empty, and with ``_`` for whatever could end it."""
    return _SPACE_OR_CONTROL.sub("_", text) or "_"


def one_line(text: str) -> str:
    """Make text safe within a line: a space stands for whatever could end it."""
    return _SPACE_OR_CONTROL.sub(" ", text)


@contextmanager
def open_lines(path: FilePath, *, max_length: int) -> Iterator[Lines]:
    """Stream ``(number from 1, line without its ending)``, refusing lines above `max_length`.

    The content, not the name, tells gzip and the encoding. Nothing seeks, so pipes work.
    """
    with ExitStack() as stack:
        stream = stack.enter_context(open(_as_path(path), "rb"))
        if stream.peek().startswith(_GZIP):
            stream = stack.enter_context(BufferedReader(gzip.GzipFile(fileobj=stream)))
        try:
            start = stream.peek()
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise _damaged(path, 1, error) from None
        for magic, kind in _OTHER_ARCHIVES.items():
            if start.startswith(magic):
                raise ValueError(f"{place(path, 1)}: this is a {kind} file. Unpack it first.")
        yield _lines(stack.enter_context(_decoded(stream, start)), path, max_length)


def write_lines(path: FilePath, lines: Iterable[str]) -> None:
    """Write UTF-8 lines, in gzip if the name ends in ``.gz``; on failure leave `path` as it was."""
    path = _as_path(path)
    with ExitStack() as stack:
        stream: IO[bytes] | gzip.GzipFile = stack.enter_context(_replacing(path))
        if path.name.lower().endswith(".gz"):
            # Without a name and a time in the header, the same data gives the same bytes.
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        for line in lines:
            stream.write(f"{line}\n".encode())


def _as_path(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"Expected the path of a file, got {type(path).__name__}.")
    return Path(path).expanduser()


def _decoded(stream: BufferedReader, start: bytes) -> TextIOWrapper:
    for encoding, marks in _WIDE_ENCODINGS.items():
        if start.startswith(marks):
            return TextIOWrapper(stream, encoding)
    # Escaping bad bytes puts off the failure until the line that holds them is known.
    return TextIOWrapper(stream, "utf-8", errors="surrogateescape")


def _lines(text: TextIOWrapper, path: FilePath, max_length: int) -> Lines:
    warned = False
    for number in count(1):
        try:
            line = text.readline(max_length + 1)
        except (EOFError, gzip.BadGzipFile, zlib.error, UnicodeError) as error:
            raise _damaged(path, number, error) from None
        if not line:
            return
        line = line.removesuffix("\n")
        if len(line) > max_length:
            raise ValueError(
                f"{place(path, number)}: longer than the limit of {max_length:,} characters."
            )
        if "\0" in line:
            raise ValueError(
                f"{place(path, number)}: a zero byte, so the file is binary, damaged, or UTF-16 "
                "without a byte-order mark. Save it as UTF-8 text."
            )
        if not line.isascii():
            # Files joined end to end have byte-order marks on later lines too.
            line = line.lstrip("\ufeff")
            if _UNDECODED_BYTE.search(line):
                line = line.encode(errors="surrogateescape").decode("cp1252", errors="replace")
                if not warned:
                    warn(
                        f"{place(path, number)}: not UTF-8. Such lines are read as Windows-1252. "
                        "If their letters come out wrong, save the file as UTF-8."
                    )
                    warned = True
        yield number, line


def _damaged(path: FilePath, line: int, error: Exception) -> ValueError:
    return ValueError(
        f"{place(path, line)}: the file is cut short or damaged here or soon after ({error}). "
        "Copy or download it again."
    )


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """Give a new file that takes the place of `path`, and its permissions, once it is complete."""
    if path.exists() and not path.is_file():
        # A pipe or a device can be written to but must not be replaced.
        with open(path, "wb") as stream:
            yield stream
        return
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))

    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        # Unlike tempfile's files, which are private, this one gets the user's usual permissions.
        draft.touch(exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        with open(draft, "wb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
