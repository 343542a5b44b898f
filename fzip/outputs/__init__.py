"""Results become a report, tensors, videos and a page."""
