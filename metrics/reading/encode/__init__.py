"""Labels and outputs become `Predictions`. Files and arrays both end here."""
