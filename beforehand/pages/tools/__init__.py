"""The calculator, the planner and the lessons."""
