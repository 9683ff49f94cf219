"""Lessons: their files, what a step can notice, and what a student has done. See docs/lessons.md."""
