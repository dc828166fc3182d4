"""An upload button for files of up to 1 GiB."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as widgets

from ..limits import MAX_FILE_BYTES
from .stage import FOLDER, Script


class Upload(Script):
    """Calls `receive` with the name and content of each file, once all that were chosen together have arrived."""

    _esm = (FOLDER / "upload.js").read_text(encoding="utf-8")

    def __init__(self, receive: Callable[[dict[str, bytes]], None]) -> None:
        self._channel = widgets.Widget()
        super().__init__(channel=self._channel.model_id)
        self._receive = receive
        self._arriving: list[tuple[str, list[Any]]] = []
        self._channel.on_msg(lambda _, message, buffers: self._answer(message, buffers))

    def _answer(self, message: Mapping[str, Any], buffers: Sequence[Any]) -> None:
        problem = ""
        try:
            self._act(message, buffers)
        except Exception as error:  # whatever it is, the reader must hear of it, and the button must live on
            problem = str(error) or type(error).__name__
        self._channel.send({"turn": message["turn"], "error": problem})

    def _act(self, message: Mapping[str, Any], buffers: Sequence[Any]) -> None:
        match message:
            case {"type": "begin", "files": files}:
                for name, size in files:
                    if size > MAX_FILE_BYTES:
                        raise ValueError(f"{name} is past the limit of {MAX_FILE_BYTES:,} bytes; split it")
                self._arriving = [(name, []) for name, _ in files]
            case {"type": "piece", "number": number}:
                self._arriving[number][1].extend(buffers)
            case {"type": "end"}:
                files, self._arriving = {name: b"".join(pieces) for name, pieces in self._arriving}, []
                self._receive(files)
