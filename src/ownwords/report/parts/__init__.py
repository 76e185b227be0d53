"""What each part of the comparison page shows, worked out from the results for its template."""
