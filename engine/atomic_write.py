"""Writing a file so that a crash or a full disk leaves the old one whole."""

import errno
import os
import re
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engine.problems import Refusal, cause_of, in_use, is_panic
from engine.progress import checkpoint
from engine.text.translation import _

if sys.platform != "win32":
    import fcntl

_DRAFT = re.compile(r"\.(.+)\.[0-9a-f]{8}\.planefit\.tmp", re.DOTALL)
_NAME_LENGTH = 40
_IDLE_SECONDS = 60
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6) if sys.platform == "win32" else ()
_ACCESS_LIST = "system.posix_acl_access"


@contextmanager
def replacing(path: Path, make_folder: bool = False) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only once all of it is on the disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:_NAME_LENGTH]}.{os.urandom(4).hex()}.planefit.tmp")
    try:
        if make_folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        remove_abandoned_drafts(target)
        with draft.open("xb") as file:
            if sys.platform != "win32":
                with suppress(OSError):  # Not every share has locks.
                    fcntl.flock(file, fcntl.LOCK_EX)
            if target.exists():
                _copy_access(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        checkpoint()
        _rename(draft, target)
    except BaseException as error:
        if not (isinstance(error, OSError) or is_panic(error)):
            raise
        cause = cause_of(error) if isinstance(error, OSError) else error
        message = _("“{name}” could not be written: {cause}. Nothing was changed or lost; try another place.")
        raise in_use(path, error) or Refusal("not_saved", message.format(name=path.name, cause=cause)) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _rename(draft: Path, target: Path) -> None:
    """Windows refuses while anything has either file open, as a watcher or a virus scanner does for a moment."""
    for seconds in _PAUSES:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(seconds)
    draft.replace(target)


def remove_abandoned_drafts(path: Path) -> None:
    """Those that a killed process left in this file's folder.

    A draft is unlocked for an instant at each end of its writing, so another file's must also have lain idle.
    """
    target = Path(os.path.realpath(path))
    with suppress(OSError), os.scandir(target.parent) as entries:
        for entry in entries:
            if match := _DRAFT.fullmatch(entry.name):
                with suppress(OSError):
                    idle = time.time() - entry.stat().st_mtime > _IDLE_SECONDS
                    if (idle or match[1] == target.name[:_NAME_LENGTH]) and entry.is_file(follow_symlinks=False):
                        _remove_unless_locked(Path(entry))


def _remove_unless_locked(draft: Path) -> None:
    if sys.platform != "win32":  # Windows itself refuses to remove an open file.
        with draft.open("rb") as file, suppress(OSError):
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return
    draft.unlink()


def _copy_access(target: Path, draft: Path) -> None:
    """The owner, group and permissions, as far as the user may set them and the file system has them."""
    old = target.stat()
    mode = stat.S_IMODE(old.st_mode)
    if sys.platform != "win32":
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)
    if draft.stat().st_gid != old.st_gid:  # Another group gets no more than everyone had.
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    elif sys.platform == "linux":
        with suppress(OSError):
            os.setxattr(draft, _ACCESS_LIST, os.getxattr(target, _ACCESS_LIST))
    with suppress(OSError):
        draft.chmod(mode)
