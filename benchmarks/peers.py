"""The environment of the libraries that we time ourselves against, which are not dependencies.

`python -m benchmarks.peers` builds it, and so does the first benchmark that needs it.
"""

import json
import subprocess
import venv
from pathlib import Path
from typing import Any

PEERS = ("lifetimes==0.11.3", "pymc-marketing==0.19.2", "setuptools")
FOLDER = Path(__file__).parent / ".peers"
PYTHON = FOLDER / "bin" / "python"


def build() -> None:
    installed = FOLDER / "installed.txt"
    if not installed.exists() or tuple(installed.read_text().split()) != PEERS:
        venv.create(FOLDER, with_pip=True, symlinks=True)
        subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", *PEERS], check=True)
        installed.write_text("\n".join(PEERS))


def ask(script: str, question: dict[str, Any]) -> dict[str, Any]:
    """Run a script of this folder there. It reads JSON, and its last line of output is JSON."""
    build()
    command = [PYTHON, Path(__file__).with_name(script)]
    done = subprocess.run(command, input=json.dumps(question), capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{script} failed:\n{done.stderr}")
    return json.loads(done.stdout.splitlines()[-1])


if __name__ == "__main__":
    build()
