"""Intact, trusted and claimed are three separate answers."""

import socket

import pytest

import fzip
from tests.signing import Authority, flip_a_late_byte
from tests.support import make_clip

AUTHORITY = Authority()


def verdict(path, **settings):
    facts = fzip.inspect(path, **settings)
    signed = facts["credentials"] or {}
    return signed.get("integrity"), signed.get("trusted"), facts["declares_generated"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sora_signed.mp4", ("intact", False, True)),  # though its certificate has expired
        ("wan_aigc_label.mp4", (None, None, True)),
        ("comfy_workflow.mp4", (None, None, False)),
        ("c2pa_intact.jpg", ("intact", False, False)),
        ("c2pa_altered.jpg", ("altered", False, False)),
        ("exif_gps.jpg", (None, None, False)),
    ],
)
def test_the_published_files(footage, name, expected):
    assert verdict(footage / "provenance" / name) == expected


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.jpg"])
def test_a_change_of_one_byte_is_found(tmp_path, name):
    source = make_clip(tmp_path / name, frames=1)
    signed = AUTHORITY.sign(source, tmp_path / f"signed{source.suffix}")
    assert verdict(signed) == ("intact", False, False)
    assert verdict(flip_a_late_byte(signed)) == ("altered", False, False)


@pytest.mark.parametrize(
    ("listed", "trusted"),
    [
        (AUTHORITY.root, True),
        (AUTHORITY.signer, True),
        ("\ufeff# Café\r\n" + (Authority().root + AUTHORITY.root).replace("\n", "\r\n"), True),
        (Authority().root, False),  # the same name, with another key
    ],
    ids=["authority", "signer", "from Windows", "stranger"],
)
def test_a_trust_list_decides_trust_and_nothing_else(tmp_path, clip, listed, trusted):
    signed = AUTHORITY.sign(clip, tmp_path / "a.mp4", "trainedAlgorithmicMedia")
    (pem := tmp_path / "trust.pem").write_bytes(listed.encode())
    assert verdict(signed, trust_list=pem) == ("intact", trusted, True)
    assert verdict(signed) == ("intact", False, True)  # the last call's list is forgotten
    assert verdict(flip_a_late_byte(signed), trust_list=pem) == ("altered", trusted, True)


@pytest.mark.parametrize("text", ["", "not a certificate"])
def test_a_bad_trust_list_is_refused(tmp_path, clip, text):
    (tmp_path / "trust.pem").write_text(text)
    with pytest.raises(fzip.ConfigError, match="not a file of PEM certificates"):
        fzip.inspect(clip, trust_list=tmp_path / "trust.pem")


def test_a_rewritten_claim_is_an_alteration(tmp_path, clip):
    signed = AUTHORITY.sign(clip, tmp_path / "a.mp4", "algorithmicMedia")
    signed.write_bytes(signed.read_bytes().replace(b"algorithmicMedia", b"compositeCapture"))
    assert verdict(signed)[0] == "altered"


def test_broken_credentials_are_neither_absent_nor_intact(tmp_path, clip):
    signed = AUTHORITY.sign(clip, tmp_path / "a.mp4")
    signed.write_bytes(signed.read_bytes().replace(b"cbor", b"junk"))
    assert verdict(signed) == ("unreadable", False, False)


def test_credentials_on_a_server_are_not_fetched(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.c2pa"
        source = make_clip(tmp_path / "a.jpg", frames=1)
        signed = fzip.inspect(AUTHORITY.sign(source, tmp_path / "b.jpg", kept_at=address))
        with pytest.raises(BlockingIOError):
            server.accept()
    assert signed["credentials"]["integrity"] == "unreadable"
    assert "fetches nothing" in signed["credentials"]["failures"][0]
