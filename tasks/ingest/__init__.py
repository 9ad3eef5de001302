"""From the sources, through the gate, into the warehouse's history."""
