"""Training. `settings` and `api` import no framework, so that bad input is refused at once."""
