"""`hemlight evaluate`: how well a model does on samples that it was not trained on."""
