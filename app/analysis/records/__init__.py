"""From the rows of a table to records: whose words they are, and what is known of them."""
