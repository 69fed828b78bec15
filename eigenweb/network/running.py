"""Running the two networks. Each is slow to load and serves one thread, so spare ones are kept."""

import queue
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from eigenweb.core.arrays import Bytes, Floats, unit_length
from eigenweb.network import weights

_SURE = 0.6  # YuNet's score for a face
_spare = {file: queue.LifoQueue[Any]() for file in weights.FILES}


def landmarks(grey: Bytes) -> Floats:
    """(n, 5, 2): each face's eyes, nose and corners of the mouth, as x and y."""
    with _network(weights.YUNET) as detector:
        detector.setInputSize(grey.shape[::-1])
        found = detector.detect(np.dstack([grey] * 3))[1]
    return np.empty((0, 5, 2)) if found is None else found[:, 4:14].reshape(-1, 5, 2)


def embeddings(faces: Bytes) -> Floats:
    """(n, 128) unit rows, for aligned faces (n, 112, 112)."""
    rows = []
    with _network(weights.SFACE) as network:
        for face in faces:  # A batch is no faster.
            network.setInput(np.repeat(face[None, None], 3, axis=1).astype(np.float32))
            rows.append(network.forward().ravel().copy())
    return unit_length(np.array(rows, np.float32))


@contextmanager
def _network(file: weights.File) -> Iterator[Any]:
    import cv2

    try:
        network = _spare[file].get_nowait()
    except queue.Empty:
        # From memory, because OpenCV on Windows cannot open every path.
        data = np.frombuffer(weights.read(file), np.uint8)
        if file == weights.SFACE:
            network = cv2.dnn.readNetFromONNX(data)
        else:
            network = cv2.FaceDetectorYN.create("onnx", data, data[:0], (128, 128), _SURE)
    yield network
    _spare[file].put(network)
