"""What the calculator, the planner and the lessons say."""
