"""Training of the two networks in `app/imaging/pen`. See docs/training.md."""
