"""Every limit and setting, in one table. `docs/settings.md` explains each of them."""

import os
from pathlib import Path

MB = 1000**2
GB = 1000**3

# Photos coming in
PHOTOS_PER_COLLECTION = 20_000
UPLOAD_BYTES = 2 * GB
UPLOAD_FILES = 50_000
PHOTO_BYTES = 50 * MB
PHOTO_PIXELS = 120_000_000
UNPACKED_BYTES = 8 * GB
MATRIX_BYTES = 1 * GB
STORED_SIDE = 1024
NAME_LENGTH = 120

# Models
FACE_SIDE = 256
SMALLEST_FACE_SIDE = 4
ENLARGED_BYTES = 100 * MB
COMPONENTS = 2_000
VOTES = 99

# Experiments
BASIS_COMPONENTS = 600
LIST_LENGTH = 24
REPEATS = 50
FOLDS = 100
LEAVE_ONE_OUT_PHOTOS = 1_200

# The server
PORT = 8000
PATIENCE_SECONDS = 1.0
JOBS_PER_VISITOR = 24
CACHE_BYTES = 1_200 * MB
CLASS_CACHE_BYTES = 300 * MB
SAVED_MODEL_BYTES = 200 * MB
QUERY_SECONDS = 900
QUERIES_PER_VISITOR = 20
QUERY_CACHE_BYTES = 250 * MB
FORM_BYTES = 1 * MB

# A class
TERM_DAYS = 7
LONGEST_TERM_DAYS = 366
CLASS_STUDENTS = 300
STUDENT_COLLECTIONS = 8
STUDENT_PHOTOS = 1_500
STUDENT_CLASS_PHOTOS = 20
STUDENT_BYTES = 200 * MB
WRONG_CODES_A_MINUTE = 10
ANSWER_LENGTH = 4_000


def data_folder() -> Path:
    """Where the galleries live unless `--data-dir` says otherwise."""
    import platformdirs

    return Path(
        os.environ.get("EIGENWEB_DATA_DIR") or platformdirs.user_data_dir("eigenweb", False)
    )
