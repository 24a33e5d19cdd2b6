"""What the stages share: grids, labels, numerals and names."""
