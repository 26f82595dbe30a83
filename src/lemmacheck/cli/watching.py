"""Waiting until a file that was read is saved again."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import watchfiles

from lemmacheck.files import Stamp, stamp

# Looking now and then also finds a save that came during the check, or a file in a new folder.
LOOK_MILLISECONDS = 1000


def wait_for_change(
    read: Mapping[Path, Stamp], listed: Sequence[Path], look: Callable[[], list[Path]]
) -> None:
    """Return once a file differs from its stamp in `read`, or `look` no longer lists the same files."""

    def changed() -> bool:
        return any(stamp(path) != old for path, old in read.items()) or look() != listed

    if not changed():
        # Many editors save by replacing the file, so it is the folder that must be watched.
        folders = {folder for path in read if (folder := path.resolve().parent).is_dir()} or {Path()}
        for _ in watchfiles.watch(
            *folders,
            recursive=False,
            rust_timeout=LOOK_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            if changed():
                return
