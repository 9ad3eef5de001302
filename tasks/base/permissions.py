"""Who may read the files that stillhere makes."""

import os


def keep_files_private() -> None:
    """Whatever this process creates from now on is for its owner and group only."""
    os.umask(os.umask(0o077) | 0o007)
