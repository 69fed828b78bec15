"""Set everything up in `.venv`, then run Eigenweb or its tests.

python run.py [options of `eigenweb`]
python run.py test [options of pytest]
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(requirements: Path) -> None:
    """Install once for each version of the file, so that later starts need no network."""
    receipt = ENVIRONMENT / f"{requirements.name}.installed"
    digest = hashlib.sha256(requirements.read_bytes()).hexdigest()
    if receipt.exists() and receipt.read_text() == digest:
        return
    print(f"Installing {requirements.name} into {ENVIRONMENT} ...", file=sys.stderr, flush=True)
    if not any(ENVIRONMENT.glob("*.installed")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "-r", requirements], check=True)
    receipt.write_text(digest)


def install_chromium() -> None:
    if any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        return
    if shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-qqy", "chromium"], check=True)
    else:
        subprocess.run([PYTHON, "-m", "playwright", "install", "chromium"], check=True)


def main(words: list[str]) -> None:
    install(ROOT / "requirements.txt")
    command = [PYTHON, str(ROOT / "app.py"), *words]
    if words[:1] == ["test"]:
        install(ROOT / "requirements-dev.txt")
        install_chromium()
        os.chdir(ROOT)
        command = [PYTHON, "-m", "pytest", "-n", "2", *words[1:]]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows cannot replace a process. Ctrl-C reaches the child too, so wait for that to end.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Eigenweb needs Python 3.11 or newer.")
    try:
        main(sys.argv[1:])
    except subprocess.CalledProcessError:
        sys.exit("Setting up failed; the reason is above. It needs the internet this once.")
