"""Whatever a user holds, turned into samples, text and word times."""
