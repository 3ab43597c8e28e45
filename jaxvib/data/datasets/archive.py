"""Where a data set's files come from: a folder that the user names, or a verified, cached download."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import platformdirs

from jaxvib.errors import InputError
from jaxvib.readers.files import format_of, reading

_HASHES = Path(__file__).parent / "hashes"
_NUMBERS = re.compile(rb"[\d\s.,;eE+-]+")


@dataclass(frozen=True)
class Archive:
    """`url` is the folder that serves the files, or None where they must be fetched by hand from `home`."""

    name: str
    home: str
    url: str | None = None

    def paths(self, files: Sequence[str], root: str | None) -> list[Path]:
        """Files under `root` are taken as they are. Without one, they are downloaded into the user's cache."""
        folder = self.folder(root)
        if not root and self.url:
            self._download(files, folder, self.url)
        if missing := [file for file in files if not (folder / file).is_file()]:
            raise InputError(f"{folder} lacks {self._advice(missing, folder)}")
        return [folder / file for file in files]

    def folder(self, root: str | None) -> Path:
        return Path(root).expanduser() if root else platformdirs.user_cache_path("jaxvib") / self.name

    def _download(self, files: Sequence[str], folder: Path, url: str) -> None:
        import pooch

        store = pooch.create(folder, url, registry=dict.fromkeys(files), urls={f: url + quote(f) for f in files})
        store.load_registry(_HASHES / f"{self.name}.txt")
        for number, file in enumerate(files):
            try:
                store.fetch(file, downloader=None if store.registry[file] else _download_unpinned)
            except (OSError, ValueError) as error:
                raise InputError(
                    f"could not download ({_cause(error)}) {self._advice(files[number:], folder)}"
                ) from error

    def _advice(self, files: Sequence[str], folder: Path) -> str:
        return (
            f"the {self.name} files {', '.join(files)}: fetch them from {self.url or self.home} into {folder}, "
            "or name the folder that holds them with --config.data.root"
        )


def _cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return "what arrived is not the whole file"
    return type(error).__name__ if isinstance(error, OSError) else "its hash is wrong"


def _download_unpinned(url: str, output_file: str, store: Any) -> None:
    """A downloader for files without a hash. pooch caches `output_file` only if this returns."""
    import pooch

    pooch.HTTPDownloader(hooks={"response": _require_length})(url, output_file, store)
    path, format = Path(output_file), format_of(Path(url))
    with reading(path, format):
        if not (_is_whole_mat if format == "MAT" else _is_whole_table)(path):
            raise InputError("holds no signal")


def _require_length(response: Any, **_: Any) -> None:
    """A body that ends only with its connection may be cut short unnoticed."""
    response.raw.enforce_content_length = True  # the default from urllib3 2 on
    if response.status_code == 200 and not ("Content-Length" in response.headers or response.raw.chunked):
        raise InputError("has no stated length")


def _is_whole_mat(path: Path) -> bool:
    from jaxvib.readers.matlab import read_mat

    return bool(read_mat(path).tables)


def _is_whole_table(path: Path) -> bool:
    """Whether rows of numbers follow the first line, all of one length. An error page has none."""
    rows = path.read_bytes().rstrip().splitlines()[1:]
    return all(map(_NUMBERS.fullmatch, rows)) and len({row.count(b";") + row.count(b",") for row in rows}) == 1
