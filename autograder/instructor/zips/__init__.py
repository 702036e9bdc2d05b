"""What `release` packs: for students, before and after the deadline, and for Gradescope."""
