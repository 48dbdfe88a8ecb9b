"""Soft clustering for tables and arrays."""
