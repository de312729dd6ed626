"""The checks, each of which describes itself and gives a Report, and the runner of them."""
