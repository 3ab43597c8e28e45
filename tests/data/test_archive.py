"""Downloads, from a loopback server."""

import hashlib
import http.server
import io
import threading

import numpy as np
import pytest
import scipy.io

from jaxvib.data.datasets import archive
from jaxvib.errors import InputError


def mat_bytes():
    scipy.io.savemat(buffer := io.BytesIO(), {"x": np.random.default_rng(0).normal(size=999)}, do_compression=True)
    return buffer.getvalue()


def whole(body, status=200):
    return b"HTTP/1.1 %d -\r\nContent-Length: %d\r\n\r\n%b" % (status, len(body), body)


def chunked(body):
    return b"HTTP/1.1 200 -\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)


FILES = {"pinned a.mat": b"right", "a.mat": mat_bytes(), "a.csv": b"id,wave\r\n" + b"1,0.5;-1e-005;0.25;\r\n" * 9}
BROKEN = {
    "not found": lambda body: whole(body, 404),
    "empty": lambda body: whole(b""),
    "connection lost": lambda body: whole(body + b"\r\n")[:-2],
    "last chunk lost": lambda body: chunked(body)[:-5],
    "no length": lambda body: b"HTTP/1.0 200 -\r\n\r\n" + body[:-21],
    "cut on the server": lambda body: whole(body[:-9]),
    "error page": lambda body: whole(b"<!DOCTYPE html>\n" + b"<p>404</p>\n" * 99),
    "JSON": lambda body: whole(b'{"error": 429}'),
    "LFS pointer": lambda body: whole(b"version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 99\n" % 0),
}


@pytest.fixture(scope="module")
def server():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(self.server.replies.pop(0))

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def store(server, tmp_path, monkeypatch):
    (tmp_path / "demo.txt").write_text(f"'pinned a.mat' {hashlib.sha256(b'right').hexdigest()}\n")
    monkeypatch.setattr(archive, "_HASHES", tmp_path)
    monkeypatch.setattr(archive.platformdirs, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return archive.Archive("demo", "home", f"http://127.0.0.1:{server.server_port}/")


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_download_is_not_cached_and_says_what_to_do(server, store, name, fault):
    server.replies = [BROKEN[fault](FILES[name])]
    with pytest.raises(InputError, match=f"download .*{name}: fetch them from http://127.0.0.1.* into .*demo"):
        store.paths([name], None)
    assert not list(store.folder(None).iterdir())


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("reply", [whole, chunked])
def test_a_good_download_is_fetched_once(server, store, name, reply):
    server.replies = [b"HTTP/1.0 302 -\r\nLocation: /moved\r\n\r\n", reply(FILES[name]), whole(b"", 404)]
    assert [store.paths([name], None)[0].read_bytes() for _ in range(2)] == [FILES[name]] * 2


def test_a_pinned_file_that_changed_in_the_cache_is_fetched_again(server, store):
    server.replies = [whole(b"right"), whole(b"wrong"), whole(b"right")]
    store.paths(["pinned a.mat"], None)[0].write_bytes(b"spoilt")
    with pytest.raises(InputError, match="hash is wrong"):
        store.paths(["pinned a.mat"], None)
    assert store.paths(["pinned a.mat"], None)[0].read_bytes() == b"right"
