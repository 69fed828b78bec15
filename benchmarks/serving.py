"""A real server on loopback, and photos to send it, for the benchmarks that go through HTTP."""

import contextlib
import io
import re
import socket
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
from PIL import Image

JSON = {"Accept": "application/json"}


class Server:
    def __init__(self, folder, *flags, open_files=None):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        words = ["--no-browser", "--port", str(port), "--data-dir", str(folder), *flags]
        command = [sys.executable, "-m", "eigenweb", *words]
        if open_files:
            command = ["sh", "-c", f'ulimit -Sn {open_files}; exec "$@"', "sh", *command]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        greeting = ""
        while "Ctrl-C" not in greeting and self.process.poll() is None:
            greeting += self.process.stdout.readline()
        self.url, *self.links = re.findall(r"https?://\S+", greeting)
        self.peak_bytes = self.held_bytes = 0
        threading.Thread(target=self._watch_memory, daemon=True).start()

    def _watch_memory(self):
        while self.process.poll() is None:
            with contextlib.suppress(psutil.Error):
                parent = psutil.Process(self.process.pid)
                held = sum(each.memory_info().rss for each in [parent, *parent.children(True)])
                self.peak_bytes, self.held_bytes = max(self.peak_bytes, held), held
            time.sleep(0.25)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()


def phone_photo(face, seed):
    """A 12-megapixel JPEG of about 3 MB, with the face a third as wide as the frame."""
    image = Image.new("L", (3024, 4032), 75)
    image.paste(face.resize((1104, 1344), Image.Resampling.BICUBIC), (900 + seed % 200, 1100))
    grain = np.random.default_rng(seed).integers(0, 14, (4032, 3024), dtype=np.uint8)
    grey = Image.fromarray(np.minimum(np.asarray(image), 241) + grain)
    file = io.BytesIO()
    grey.convert("RGB").save(file, "JPEG", quality=90)
    return file.getvalue()
