"""Students' work: saving it, marking it, and giving it back."""
