"""Release 0.2.0, installed from the repository's history with the libraries that it pinned."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

COMMIT = "ef72cbb"
FOLDER = Path(__file__).parent / ".release" / COMMIT


def command() -> Path:
    """Its `stillhere` command. The first call installs it, and has numba compile its code."""
    stillhere, ready = FOLDER / "bin" / "stillhere", FOLDER / "ready"
    if not ready.exists():
        uv = Path(sys.executable).with_name("uv")
        with TemporaryDirectory() as source:
            steps = [
                ["git", "-C", FOLDER.parents[2], "archive", "--output", f"{source}/tar", COMMIT],
                ["tar", "--extract", "--file", "tar"],
                [uv, "venv", "--quiet", "--clear", "--python", sys.executable, FOLDER],
                [
                    *(uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", FOLDER),
                    *("--constraint", "constraints.txt", "."),
                ],
                [stillhere, "demo"],
            ]
            for step in steps:
                subprocess.run(step, cwd=source, stdout=subprocess.DEVNULL, check=True)
        ready.touch()
    return stillhere
