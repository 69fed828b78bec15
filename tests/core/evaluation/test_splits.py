import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eigenweb.core.evaluation.splits import Split

seeded = settings(derandomize=True, max_examples=40, deadline=None, database=None)
label_lists = st.lists(st.integers(0, 4), min_size=2, max_size=30).map(np.array)


def folds(text, labels, seed=0, repeats=1):
    return Split.parse(text).folds(labels, [f"{n}.png" for n in range(len(labels))], seed, repeats)


@seeded
@given(
    label_lists,
    st.sampled_from(
        ["first:2", "half", "odd-even", "random:2", "folds:3", "leave-one-out", "pattern:1*"]
    ),
)
def test_no_photo_both_trains_and_tests(labels, text):
    for training, test in folds(text, labels, repeats=3):
        assert sorted([*training, *test]) == list(range(len(labels)))


@seeded
@given(label_lists, st.integers(0, 99))
def test_folds_test_each_photo_once_and_spread_each_person(labels, seed):
    tests = [test for _, test in folds("folds:3", labels, seed)]
    assert sorted(np.concatenate(tests)) == list(range(len(labels)))
    shares = np.array([np.bincount(labels[test], minlength=5) for test in tests])
    assert np.ptp(shares, axis=0).max() <= 1


@pytest.mark.parametrize(
    ("text", "training"),
    [
        ("first:2", [0, 1, 2, 3]),
        ("half", [0, 1, 2, 3]),
        ("odd-even", [0, 1, 4, 5]),
        ("pattern:1.*, 6.PNG", [1, 6]),
    ],
)
def test_places_are_counted_within_each_person(text, training):
    assert folds(text, np.array([0, 1, 0, 1, 0, 1, 1]))[0][0].tolist() == training
