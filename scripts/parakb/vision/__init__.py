"""The queue of scans, pictures and recordings: the kit prepares images, and stores what was read in them."""
