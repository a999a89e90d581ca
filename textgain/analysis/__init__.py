"""Evidence about a vocabulary: explain, audit and the report."""
