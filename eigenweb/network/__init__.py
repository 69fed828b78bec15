"""The method `network`: OpenCV's SFace, on faces aligned by its YuNet."""
