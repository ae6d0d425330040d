"""From a program to loops, buffers, calls and source code."""
