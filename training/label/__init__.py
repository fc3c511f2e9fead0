"""`hemlight label`: a local page on which a data set is labelled, taped or graded."""
