"""A shop that rents out tools."""
