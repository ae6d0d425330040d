"""Builds C for a microcontroller, runs it in QEMU, and costs what it does."""
