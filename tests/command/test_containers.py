"""A compressed or zipped table, or one in another encoding, gives the model of the plain file."""

import bz2
import gzip
import io
import lzma
import random
import resource
import struct
import zipfile

import pytest

draw = random.Random(0).random
TEXT = "x,y,label\n" + "".join(f"{draw():.4f},{draw():.4f},{'aé'[i % 2]}\n" for i in range(9000))
TABLE = TEXT.encode()


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return packed.getvalue()


def zstd_frame(blocks, window_log=20):
    """As in RFC 8878. A block is its type (0 raw, 1 a repeated byte), its size and its content."""
    frame = b"\x28\xb5\x2f\xfd\0" + bytes([(window_log - 10) << 3])
    for at, (kind, size, content) in enumerate(blocks, 1):
        frame += (size << 3 | kind << 1 | (at == len(blocks))).to_bytes(3, "little") + content
    return frame


def zstd(content, window_log=20):
    parts = [content[at : at + 50_000] for at in range(0, len(content), 50_000)]
    return zstd_frame([(0, len(part), part) for part in parts], window_log)


STREAMS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress, "zstd": zstd}
PACKERS = STREAMS | {
    "zip": lambda content: zipped({"table.csv": content}),
    "stored zip": lambda content: zipped({"table.csv": content}, zipfile.ZIP_STORED),
}


@pytest.fixture
def model_of(rosenblatt, tmp_path):
    """The model's text, which must be the same from a file and from a pipe."""

    def train(content, *options):
        (tmp_path / "data").write_bytes(content)
        rosenblatt("train", "data", "--epochs", 1, "-o", "file.json", *options)
        rosenblatt("train", "-", "--epochs", 1, "-o", "pipe.json", *options, stdin=content)
        assert (tmp_path / "file.json").read_bytes() == (tmp_path / "pipe.json").read_bytes()
        return (tmp_path / "file.json").read_bytes()

    return train


@pytest.mark.parametrize("kind", PACKERS)
def test_a_container_gives_the_same_model(model_of, kind):
    assert model_of(PACKERS[kind](TABLE)) == model_of(TABLE)


@pytest.mark.parametrize("kind", STREAMS)
def test_streams_may_follow_one_another_and_none_is_dropped(rosenblatt, model_of, kind):
    middle = TABLE.index(b"\n", 100_000) + 1
    first, second = STREAMS[kind](TABLE[:middle]), STREAMS[kind](TABLE[middle:])
    assert model_of(first + second) == model_of(TABLE)
    for rest in (b"X" + second[1:], second[:3]):
        assert f"the {kind} data is" in rosenblatt.error("train", "-", stdin=first + rest)


@pytest.mark.parametrize("kind", PACKERS)
def test_a_cut_off_container_is_an_error(rosenblatt, kind):
    packed = PACKERS[kind](TABLE)
    for kept in (12, len(packed) // 2, len(packed) - 3):
        assert "cut off" in rosenblatt.error("train", "-", stdin=packed[:kept])


@pytest.mark.parametrize(
    "packed", [gzip.compress(TABLE, 0), PACKERS["stored zip"](TABLE)], ids=["gzip", "zip"]
)
def test_a_changed_digit_fails_the_checksum(rosenblatt, packed):
    assert "damaged" in rosenblatt.error("train", "-", stdin=packed.replace(b"0.5", b"0.6", 1))


@pytest.mark.parametrize("kind", ["bzip2", "xz", "zip"])
def test_a_flipped_bit_is_an_error(rosenblatt, kind):
    packed = bytearray(PACKERS[kind](TABLE[:20_000]))
    packed[len(packed) // 2] ^= 1
    assert "damaged" in rosenblatt.error("train", "-", stdin=bytes(packed))


@pytest.mark.parametrize("kind", ["gzip", "bzip2", "xz", "zip"])
def test_an_empty_container_is_called_empty(rosenblatt, kind):
    assert "empty" in rosenblatt.error("train", "-", stdin=PACKERS[kind](b""))


def test_zstd_with_a_long_window_or_a_skippable_frame(model_of):
    expected = model_of(TABLE)
    assert model_of(zstd(TABLE, window_log=31)) == expected
    for magic in (0x184D2A50, 0x184D2A5B):
        assert model_of(struct.pack("<II", magic, 3) + b"abc" + zstd(TABLE)) == expected


def test_what_lies_beside_the_table_in_a_zip_is_ignored(model_of):
    clutter = ["a/", "__MACOSX/a/._数据.csv", "a/.DS_Store", "Thumbs.db", "README.txt", "a.names"]
    entries = {name: b"" if name.endswith("/") else b"\0\1" for name in clutter}
    assert model_of(zipped(entries | {"a/数据.csv": TABLE, "LICENSE": b"x"})) == model_of(TABLE)


def test_several_tables_or_none_in_a_zip_are_refused(rosenblatt):
    several = zipped({"train.csv": TABLE, "测试.csv": TABLE, "licenses.csv": TABLE})
    assert "'train.csv', '测试.csv', 'licenses.csv'" in rosenblatt.error(
        "train", "-", stdin=several
    )
    assert "no table" in rosenblatt.error("train", "-", stdin=zipped({"README.md": b"words"}))
    assert "is empty" in rosenblatt.error("train", "-", stdin=zipped({}))


@pytest.mark.parametrize("kind", ["gzip", "xz"])
def test_a_small_file_that_unpacks_to_gigabytes_is_refused(rosenblatt, tmp_path, kind):
    rows = b"1,%ba\n2,%bb\n" % ((b" " * 1000,) * 2)
    (tmp_path / "data").write_bytes(STREAMS[kind](rows * 2000) * 1000)
    message = rosenblatt.error(
        "train", "data", "--threads", 2, preexec_fn=rosenblatt.capped(resource.RLIMIT_AS, 1024)
    )
    assert "over 128 MB and over 400 times its size" in message


def test_a_window_that_does_not_fit_in_memory_is_not_called_damaged(rosenblatt):
    packed = zstd(TABLE, window_log=31)
    assert "more memory" in rosenblatt.error(
        "train", "-", stdin=packed, preexec_fn=rosenblatt.capped(resource.RLIMIT_AS, 1024)
    )


SPELLINGS = ["latin-1", "latin_1", "iso8859_15", "mac_roman", "euc_jp"]
SPELLINGS += ["utf-8-sig", "UTF_8", "utf_16", "utf-16-le", "utf_32_be"]


@pytest.mark.parametrize("name", SPELLINGS)
def test_python_spellings_of_encodings(model_of, name):
    assert model_of(TEXT.encode(name), "--encoding", name) == model_of(TABLE)


@pytest.mark.parametrize(
    ("real", "given"),
    [("UTF-8", "gbk"), ("UTF-8", "utf-16"), ("UTF-16LE", "utf-8"), ("UTF-16LE", "utf-16be")],
)
def test_a_byte_order_mark_that_contradicts_the_option(rosenblatt, real, given):
    content = ("\ufeff" + TEXT).encode(real)
    message = rosenblatt.error("train", "-", "--encoding", given, stdin=content)
    assert f"byte-order mark of {real}, which contradicts --encoding {given}" in message
