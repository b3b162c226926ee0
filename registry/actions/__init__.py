"""Every change to a record. An action checks who, when and what, then writes and logs in one transaction."""
