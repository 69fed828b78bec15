import gc
import io
import os
import shutil

import numpy as np
import pytest
from jinja2 import FileSystemBytecodeCache

from eigenweb.intake.sample import read_sample

# Tests run two at a time, and BLAS threads would only fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
os.environ.pop("EIGENWEB_MODELS", None)

from support import ROOT, User

from eigenweb.core.methods import METHODS
from eigenweb.housekeeping import open_lab
from eigenweb.network import weights
from eigenweb.web import create_app, site_of


def pytest_collection_finish():
    """Or else each collection of garbage walks through all of scikit-learn and matplotlib."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def folder_with_sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    open_lab(folder).close()
    return folder


@pytest.fixture
def folder(folder_with_sample, tmp_path):
    return shutil.copytree(folder_with_sample, tmp_path / "data")


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    """Or else every test's app would compile them again."""
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture
def start(folder, compiled_templates, monkeypatch):
    """Start the app on the test's data folder, stopping the one before."""
    running = []
    monkeypatch.setattr(weights, "data_folder", weights.data_folder)  # An app changes it.

    def restart(classroom=None):
        while running:
            site_of(running.pop()).lab.close()
        running.append(create_app(folder, classroom))
        running[0].jinja_env.bytecode_cache = compiled_templates
        return running[0]

    yield restart
    for app in running:
        site_of(app).lab.close()


@pytest.fixture
def app(start):
    return start()


@pytest.fixture
def user(app):
    return User(app)


@pytest.fixture(scope="session")
def reader(folder_with_sample, tmp_path_factory):
    """A user shared by the tests that only look at the sample."""
    app = create_app(
        shutil.copytree(folder_with_sample, tmp_path_factory.mktemp("shared") / "data")
    )
    yield User(app)
    site_of(app).lab.close()


@pytest.fixture(scope="session")
def portraits():
    """The sample's 400 images, ten of each person in turn."""
    return [photo.image for photo in read_sample()]


@pytest.fixture(scope="session")
def pixels(portraits):
    return np.stack([np.asarray(image) for image in portraits])


@pytest.fixture(scope="session")
def encode():
    def encode(image, kind="PNG", **options):
        file = io.BytesIO()
        image.save(file, kind, **options)
        return file.getvalue()

    return encode


class Fits(list):
    """The number of photos in each model that is fitted. `before` is told that number first."""

    def before(self, photos):
        pass


@pytest.fixture
def fits(monkeypatch):
    """Put a method that is watched in the place of each real one."""
    seen = Fits()
    for name, method in list(METHODS.items()):

        class Watched(method):
            def fit(self, rows, labels, pca):
                seen.before(len(rows))
                seen.append(len(rows))
                return super().fit(rows, labels, pca)

        monkeypatch.setitem(METHODS, name, Watched)
    return seen


@pytest.fixture
def network(monkeypatch):
    """The folder of the network's files, which `python run.py test` has filled."""
    monkeypatch.setenv("EIGENWEB_MODELS", str(folder := ROOT / ".venv/network"))
    return folder
