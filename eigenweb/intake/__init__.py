"""Bytes -> labelled photos: archives, images, matrices, labels and the sample."""
