"""One simulated course's marks and attendance, as a teacher would download them."""
