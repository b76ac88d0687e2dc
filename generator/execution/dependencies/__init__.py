"""What a run read and wrote, and so when its result is out of date."""
