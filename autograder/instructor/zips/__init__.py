"""What `release` packs: for students, and for Gradescope."""
