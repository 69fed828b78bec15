"""The Eigenfaces tab."""
