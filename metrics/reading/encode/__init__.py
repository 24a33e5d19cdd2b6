"""Encoding: labels and model outputs become `Predictions`, from files and arrays alike."""
