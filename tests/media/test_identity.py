import os
import shutil

import pytest
from PIL import Image

from fzip.config import load_config
from fzip.errors import InputError
from fzip.media.identity import Identity
from fzip.media.reader import Video
from fzip.media.sampling import Sampler


def append(path):
    with path.open("ab") as file:
        file.write(b"more")


def replace(path):
    (other := path.with_name("other")).write_bytes(path.read_bytes()[:-1] + b"?")
    other.replace(path)


def rewrite_and_hide_it(path):
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # the file system's clock is coarse
        with path.open("r+b") as file:
            file.seek(-1, os.SEEK_END)
            file.write(b"?")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def video(tmp_path, clip):
    return Video(shutil.copy(clip, tmp_path / "a.mp4"))


def assert_changed(action):
    with pytest.raises(InputError, match="changed while it was being examined") as caught:
        action()
    assert caught.value.code == "changed"


@pytest.mark.parametrize("change", [append, replace, rewrite_and_hide_it, os.unlink])
@pytest.mark.parametrize("hashed", [False, True])
def test_a_change_is_an_error(video, change, hashed):
    _ = hashed and video.sha256
    change(video.path)
    assert_changed(video.verify_unchanged)
    assert_changed(lambda: list(video.frames()))
    assert_changed(lambda: list(video.select([1])))
    assert_changed(lambda: list(Sampler(video, load_config(end=0.3)).samples(None, adjacent=True)))


def test_a_change_during_hashing_gives_no_hash(tmp_path, clip):
    path, changes = shutil.copy(clip, tmp_path / "a.mp4"), [append]
    video = Video(path, heartbeat=lambda: changes and changes.pop()(path))
    assert_changed(lambda: video.sha256)


def test_a_touch_or_a_chmod_is_no_change_and_is_hashed_once(video, monkeypatch):
    digest = video.sha256
    os.utime(video.path, (1, 1))
    video.path.chmod(0o400)
    video.verify_unchanged()
    monkeypatch.delattr(Identity, "_hash")
    assert len(list(video.frames())) == 12 and video.sha256 == digest


def test_a_folder_changes_with_its_frames_alone(tmp_path):
    for name in ("1.png", "2.png"):
        Image.new("L", (8, 8)).save(tmp_path / name)
    video = Video(tmp_path, sequence=True)
    (tmp_path / "notes.txt").touch()
    video.verify_unchanged()
    Image.new("L", (8, 8)).save(tmp_path / "3.png")
    assert_changed(video.verify_unchanged)
