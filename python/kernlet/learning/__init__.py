"""From a model, its loss and its optimiser to the program of one step."""
