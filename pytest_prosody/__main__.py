import sys

from pytest_prosody.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
