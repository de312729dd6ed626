"""Turn-taking in whole calls: its kinds of fault, and the check that looks for them."""
