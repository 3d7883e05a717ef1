"""One module of routes for each screen, beside its template."""
