import errno
import io
import random
import tarfile

import pytest


def archive_of(*entries):
    """Each entry is a name with bytes for a file, or with text for a link."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:") as archive:
        for name, content in entries:
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type, entry.linkname, content = tarfile.SYMTYPE, content, b""
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize("path", ["/tmp/absolute", '-it\'s $(odd)\n/"naïve" name'])
def test_a_written_file_is_read_back(sandbox, path):
    content = random.Random(0).randbytes(3_000_000)
    sandbox.write(path, content)
    assert sandbox.read(path) == content
    sandbox.write(path, b"short")
    assert sandbox.read(path) == b"short"


def test_paths_count_from_the_work_tree_and_a_rewritten_file_keeps_its_mode(sandbox):
    sandbox.run("touch tool; chmod +x tool; cd /tmp")
    sandbox.write("tool", b"echo ran")
    assert sandbox.run("/workspace/tool").output == "ran\n"


def test_what_cannot_be_read_raises_at_once(sandbox):
    sandbox.run("mkdir folder; mkfifo pipe; ln -s /dev/zero endless; ln -s loop loop; truncate -s 1T sparse")
    sandbox.run("touch private; chmod 0 private")
    for path, code in {
        "missing": errno.ENOENT,
        "folder": errno.EISDIR,
        "pipe": errno.EINVAL,
        "endless": errno.EINVAL,
        "loop": errno.ELOOP,
        "private": errno.EACCES,
        "sparse": errno.EFBIG,
        "/proc/self/maps": errno.EINVAL,
        "a\0b": errno.EINVAL,
    }.items():
        with pytest.raises(OSError) as caught:
            sandbox.read(path)
        assert (caught.value.errno, caught.value.filename) == (code, path)


def test_a_read_can_be_capped(sandbox):
    sandbox.write("ten", bytes(10))
    assert sandbox.read("ten", max_bytes=10) == bytes(10)
    with pytest.raises(OSError, match="more than 9 bytes"):
        sandbox.read("ten", max_bytes=9)


def test_what_cannot_be_written_raises_at_once(sandbox):
    sandbox.run("mkdir folder; mkfifo pipe")
    for path in ("/usr/new", "pipe", "folder", "/proc/self/mem", "/proc/self/fd/1"):
        with pytest.raises(OSError):
            sandbox.write(path, b"text")
    assert sandbox.run("echo fine").output == "fine\n"


def test_a_write_that_does_not_fit_keeps_the_old_content(sandbox):
    sandbox.write("file", b"old")
    with pytest.raises(OSError, match="No space left"):
        sandbox.write("file", bytes(9 << 20))
    assert sandbox.read("file") == b"old"


def test_a_snapshot_carries_the_tree_to_an_independent_sandbox(sandbox, make_sandbox):
    listing = "find . -mindepth 1 -printf '%p %y %m %l %n\\n' | sort; cat .hidden"
    sandbox.run(
        "mkdir -p a/empty; echo hi > .hidden; chmod 775 .hidden; ln -s ../nowhere a/link; ln .hidden b"
    )
    other = make_sandbox(workdir="/srv/other")
    other.run("mkdir -p old/locked; touch old/locked/file; chmod 0 old/locked old; sleep 600 &")
    other.restore(sandbox.snapshot())
    assert other.run(listing).output == sandbox.run(listing).output
    assert "./a/link l 777 ../nowhere 1" in other.run(listing).output
    assert other.run("pgrep sleep; echo more >> .hidden").output == ""
    assert sandbox.read(".hidden") == b"hi\n"


def test_a_snapshot_takes_locked_and_sparse_files(sandbox):
    sandbox.run("mkdir locked; echo hi > locked/file; truncate -s 1T sparse; chmod 0 locked/file locked .")
    archive = sandbox.snapshot()
    assert len(archive) < 100_000
    sandbox.restore(archive)
    assert sandbox.run("cat locked/file; stat -c %s sparse").output == f"hi\n{2**40}\n"


def test_a_tree_that_packs_too_large_is_refused(sandbox):
    # An empty file takes no room on the disk, and in an archive more than its name.
    sandbox.run("d=$(printf '%0250d/' {1..15}); for _ in 1 2 3; do mkdir -p $d; cd $d; done; touch {1..1600}")
    with pytest.raises(OSError, match="packs to more than"):
        sandbox.snapshot()
    assert sandbox.run("echo fine").output == "fine\n"


@pytest.mark.parametrize("archive", [b"no archive" * 200, archive_of(("big", bytes(9 << 20)))], ids=len)
def test_a_broken_or_oversized_archive_is_refused(sandbox, archive):
    with pytest.raises(OSError, match="tar: "):
        sandbox.restore(archive)
    assert sandbox.run("echo fine").output == "fine\n"


def test_links_and_archives_do_not_lead_to_the_host(sandbox, tmp_path):
    marker = tmp_path / "marker"
    marker.write_text("secret")
    with pytest.raises(OSError):
        sandbox.restore(archive_of(("out", str(tmp_path)), ("out/marker", b"x"), (f"..{marker}", b"x")))
    sandbox.restore(archive_of(("link", str(marker)), (str(marker), b"x")))
    with pytest.raises(FileNotFoundError):
        sandbox.read("link")
    with pytest.raises(FileNotFoundError):
        sandbox.write("link", b"x")
    assert b"secret" not in sandbox.snapshot()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["secret"]
