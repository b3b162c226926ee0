"""Every route, asked by every role about a trial in every state.

`world` plants the secrets and says who may know each. `routes` is the table: a new route needs a line there.
"""
