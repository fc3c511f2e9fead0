"""The readers of bundles, signed and not: their limits, and that no bytes get a wrong answer."""

import io
import struct
import tracemalloc
import warnings
import zipfile

import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from hemlight.errors import HemlightError
from hemlight.garment.model import read_model, starter_model
from hemlight.model import bundle, signed
from hemlight.model.bundle import RefusedError, pack, read_sections, unpack, write_bundle

SECTIONS = {"garment": {"a.json": b'{"weights": [1, 2, 3]}' * 9, "é/b": b""}, "x": {"c": b"\0\1"}}
KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
TRUSTED = [signed.fingerprint(KEY.public_key())]


def archive(*members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method, compresslevel=1) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of a repeated name
        for name, content in [("manifest.json", b'{"format": 1}'), *members]:
            file.writestr(name, content)
    return buffer.getvalue()


def refusal_and_peak_mb(read):
    tracemalloc.start()
    try:
        with pytest.raises(RefusedError) as refused:
            read()
        return refused.value.refusal, tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.fixture(scope="module")
def bomb():
    return archive(("garment/zeros", bytes(65_000_000)))


def test_a_bomb_is_refused_in_little_memory(bomb):
    refusal, peak_mb = refusal_and_peak_mb(lambda: unpack(bomb, "it"))
    assert (refusal, peak_mb < 1) == ("oversized", True)


def test_so_is_one_that_lies_about_its_size(bomb):
    liar = bomb.replace(struct.pack("<I", 65_000_000), struct.pack("<I", 100))
    refusal, peak_mb = refusal_and_peak_mb(lambda: unpack(liar, "it"))
    assert (refusal, peak_mb < 1) == ("damaged", True)


def test_so_is_one_of_countless_members():
    crowd = archive(*((f"x/{n}", b"") for n in range(6000)), method=zipfile.ZIP_STORED)
    refusal, peak_mb = refusal_and_peak_mb(lambda: unpack(crowd, "it"))
    assert (refusal, peak_mb < 0.1) == ("oversized", True)


def test_a_huge_file_is_not_read(tmp_path):
    with (path := tmp_path / "huge").open("wb") as file:
        file.truncate(65_000_000)
    refusal, peak_mb = refusal_and_peak_mb(lambda: signed.verify(path, TRUSTED))
    assert (refusal, peak_mb < 0.1) == ("oversized", True)
    with pytest.raises(HemlightError, match="limit of 64 MB"):
        read_sections(path)


@pytest.mark.parametrize(
    ("content", "refusal"),
    [
        *(
            (archive((name, b"")), "unsafe_path")
            for name in (
                "../a",
                "garment/../../a",
                "/etc/a",
                "garment\\..\\..\\a",
                "C:a",
                "//h/a/b",
            )
        ),
        (archive(("x/a", b"1"), ("x/a", b"2")), "damaged"),
        (archive(method=zipfile.ZIP_BZIP2), "incompatible"),
        (archive(method=zipfile.ZIP_STORED).replace(b"manifest", b"manifold"), "damaged"),
        (b"", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unsound_archive_is_refused_by_name(content, refusal):
    with pytest.raises(RefusedError) as refused:
        unpack(content, "it")
    assert refused.value.refusal == refusal


def test_what_could_not_be_read_again_is_not_written(tmp_path, monkeypatch):
    write_bundle(path := tmp_path / "a.hemlight", SECTIONS)
    monkeypatch.setattr(bundle, "MAX_MEGABYTES", 1)
    with pytest.raises(RefusedError, match="unpacks to more"):
        write_bundle(path, {"x": {"a": bytes(1_000_001)}})
    assert read_sections(path) == SECTIONS


def test_a_bundle_that_a_person_zipped_again_reads_the_same():
    members = [
        (f"{section}/{name}", one)
        for section in SECTIONS
        for name, one in SECTIONS[section].items()
    ]
    assert unpack(archive(("garment/", b""), ("garment/é/", b""), *members), "it") == SECTIONS


def mutations(content, seed, count):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        start = int(rng.integers(len(content)))
        end = start + int(rng.choice([0, 1, 1, 2, 4, 8, 40, len(content)]))
        size = end - start if rng.random() < 0.7 else int(rng.integers(9))
        patch = [rng.bytes(size), b"\xff" * size, bytes(size)][rng.integers(3)]
        yield content[:start] + patch + content[end:]


def test_a_damaged_bundle_is_refused_or_gives_only_true_members():
    refusals = 0
    for content in mutations(pack(SECTIONS), seed=0, count=4000):
        try:
            found = unpack(content, "it")
        except RefusedError:
            refusals += 1
            continue
        assert all(members.items() <= SECTIONS[name].items() for name, members in found.items())
    assert refusals > 2000


def test_damaged_weights_are_refused_in_words(tmp_path):
    members = starter_model().members()
    own, refusals = members["type-skirt.json"], 0
    for content in mutations(own, seed=1, count=25):
        write_bundle(tmp_path / "a", {"garment": members | {"type-skirt.json": content}})
        try:
            read_model(tmp_path / "a")
        except HemlightError:
            refusals += 1
    assert refusals > 12


def test_no_changed_byte_and_no_cut_gets_past_the_signature(tmp_path):
    whole, path = signed.sign(b"a bundle", "a.hemlight", 7, {"bundle": 1}, KEY), tmp_path / "a"

    def refusal(content):
        path.write_bytes(content)
        with pytest.raises(RefusedError) as refused:
            signed.verify(path, TRUSTED)
        return refused.value.refusal

    path.write_bytes(whole)
    read = signed.verify(path, TRUSTED)
    assert (read.bundle, read.manifest.sequence, read.signer) == (b"a bundle", 7, TRUSTED[0])
    assert {refusal(whole[:length]) for length in range(len(whole))} == {"cut_short"}
    assert refusal(whole + b"\0") == "altered"
    flips = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(len(whole))]
    expected = ["unsigned"] * 8 + ["incompatible"] * 4 + ["untrusted"] * 32 + ["cut_short"] * 3
    assert list(map(refusal, flips)) == expected + ["altered"] * (len(whole) - len(expected))
