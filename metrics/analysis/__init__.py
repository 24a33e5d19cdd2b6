"""The request, and the analysis that answers it. The page, reports and JSON all read here."""
