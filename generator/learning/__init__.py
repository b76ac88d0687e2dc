"""The mathematics: arrays in, arrays out. No files, plots or languages."""
