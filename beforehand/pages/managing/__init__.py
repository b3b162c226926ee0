"""The pages on which a team works on its record, other than writing the plan."""
