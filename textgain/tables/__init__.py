"""Tables: reading/ types their columns, ranking/ scores those against a target, and trees/ splits on the best."""
