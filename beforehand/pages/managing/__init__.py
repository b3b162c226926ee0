"""A team's work on a sealed record: results, people, and the end of the trial."""
