"""`stillhere web`: the newest report at one address, for those who may see it."""
