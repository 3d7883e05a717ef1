"""From results to pages and workbooks."""
