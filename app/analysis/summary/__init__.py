"""From coded texts to counts, and from counts to what can be said of them."""
