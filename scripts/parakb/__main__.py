"""`python -m parakb` is `kb`."""

from parakb.cli import main

if __name__ == "__main__":
    main()
