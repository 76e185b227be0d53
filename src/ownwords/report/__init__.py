"""Results as self-contained HTML pages that work offline."""
