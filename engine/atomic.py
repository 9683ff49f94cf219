"""Writing a file so that a crash or a full disk leaves the old one whole."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engine.language import _
from engine.problems import Refusal, cause_of
from engine.progress import checkpoint


@contextmanager
def replacing(path: Path, make_folder: bool = False) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only once all of it is on the disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
    try:
        if make_folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        checkpoint()
        draft.replace(target)
    except OSError as error:
        message = _("“{name}” could not be written: {cause}. Nothing was changed or lost; try another place.")
        raise Refusal("not_saved", message.format(name=path.name, cause=cause_of(error))) from error
    finally:
        with suppress(OSError):
            draft.unlink()
