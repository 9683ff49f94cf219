"""Tables: their cells, and the files they come from and go to."""
