"""Many inputs, on one machine or on a Ray cluster."""
