"""A flat table column by column, as a load would take it, for a front end that asks its user."""
