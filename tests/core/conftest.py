import numpy as np
import pytest

from eigenweb.intake.sample import read_sample


@pytest.fixture(scope="session")
def orl():
    """Faces (400, 112, 92), labels, and each photo's number within its person, from 0."""
    faces = np.array([photo.image for photo in read_sample()])
    return faces, np.arange(400) // 10, np.arange(400) % 10
