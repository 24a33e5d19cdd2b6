"""What the stages of reading share: grids, class labels, numbers and column names."""
