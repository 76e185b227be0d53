"""Text models from your own words."""
