from ..limits import MAX_FILE_BYTES  # noqa: F401
from .reading import MissingFiles, read_text  # noqa: F401
