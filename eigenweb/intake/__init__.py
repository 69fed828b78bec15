"""Bytes -> labelled photos -> faces: images, archives, matrices, labels and framing."""
