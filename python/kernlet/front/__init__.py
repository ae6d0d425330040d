"""From a model and its example to a program."""
