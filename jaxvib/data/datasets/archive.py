"""Where a data set's files come from: a folder that the user names, or a verified, cached download."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import platformdirs

from jaxvib.errors import InputError

_HASHES = Path(__file__).parent / "hashes"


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
                store.fetch(file)
            except (OSError, ValueError) as error:
                cause = "its hash is wrong" if isinstance(error, ValueError) else type(error).__name__
                raise InputError(f"could not download ({cause}) {self._advice(files[number:], folder)}") from error

    def _advice(self, files: Sequence[str], folder: Path) -> str:
        return (
            f"the {self.name} files {', '.join(files)}: fetch them from {self.url or self.home} into {folder}, "
            "or name the folder that holds them with --config.data.root"
        )
