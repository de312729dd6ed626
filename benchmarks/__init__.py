"""Accuracy and speed, measured on real speech. Run each as python -m benchmarks.NAME."""
