"""The reader's uploads, kept so that no upload changes what an earlier one means."""

import os
import re
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

_MAPS = (".tmx", ".tmj", ".json")
_MAP_PARTS = (".tsx", ".tsj", ".tx", ".tj")  # tilesets and templates
_COMPANIONS = (*_MAP_PARTS, ".bin", ".mtl", ".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tga", ".ktx2")
_JSON_PART = re.compile(rb'"type"\s*:\s*"(tileset|template)"')
_JSON_SCENE = re.compile(rb'"type"\s*:\s*"(map|Feature)"')  # an embedded tileset may have a type too
_FOLDER_IN_LINK = re.compile(rb"""(\b(?:source|template)"?\s*[=:]\s*(["']))(?:(?!\2).){0,1000}[/\\]""")


def _is_companion(path: Path, content: bytes) -> bool:
    """Whether a file is only a part of a scene, such as a tileset or a buffer."""
    if path.suffix.lower() == ".json":
        return bool(_JSON_PART.search(content)) and not _JSON_SCENE.search(content)
    return path.suffix.lower() in _COMPANIONS


class Uploads:
    """Each batch gets a folder that never changes afterwards. `scenes` holds the path of each scene by its name."""

    def __init__(self) -> None:
        self._root = tempfile.TemporaryDirectory(prefix="collisionlab-")
        self._latest = Path(tempfile.mkdtemp(dir=self._root.name))
        self.scenes: dict[str, Path] = {}

    def holds(self, path: Path) -> bool:
        return path.is_relative_to(self._root.name)

    def add(self, files: Mapping[str, bytes], current: Path) -> list[Path]:
        """Keep a batch of files, and return the scenes among them, the likeliest first.

        A batch of companions alone belongs to the `current` scene, if that is an upload.
        """
        folder, scenes = Path(tempfile.mkdtemp(dir=self._root.name)), []
        for given, content in files.items():
            name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", given)[-1])  # it may not lead elsewhere
            path = folder / (name if name.strip(". ") else "upload")
            has_links = path.suffix.lower() in _MAPS + _MAP_PARTS  # a browser sends no folders, so links lose theirs
            path.write_bytes(_FOLDER_IN_LINK.sub(rb"\1", content) if has_links else content)
            if not _is_companion(path, content):
                scenes.append(path)
        scenes.sort(key=lambda path: path.suffix.lower() in ("", ".txt", ".md"))  # these may be mere notes
        # What the batch lacks comes from the scene's own earlier folder first, and then from the latest one.
        earlier = [self.scenes[path.name] for path in scenes if path.name in self.scenes]
        if not scenes and self.holds(current):
            scenes, earlier = [folder / current.name], [current]
        for source in (*(path.parent for path in earlier), self._latest):
            for old in source.iterdir():
                with suppress(FileExistsError):
                    os.link(old, folder / old.name)
        self._latest = folder
        # The first scene is opened now, and replaces its namesake only once it has loaded.
        self.scenes = {path.name: path for path in scenes} | self.scenes | {path.name: path for path in scenes[1:]}
        return scenes

    def without_folders(self, text: object) -> str:
        return re.sub(re.escape(self._root.name) + r"[/\\]\w+[/\\]", "", str(text))
