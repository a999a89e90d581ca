"""Evidence about a vocabulary: evaluate, explain and audit."""
