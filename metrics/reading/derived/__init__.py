"""What the other columns give: groups, periods, costs, and the file with decisions."""
