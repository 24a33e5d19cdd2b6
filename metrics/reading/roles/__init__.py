"""Which column plays which role: tables of rules turn a `Grid` into a `Layout`."""
