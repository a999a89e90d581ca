"""Table columns: ranking, subset search and trees."""
