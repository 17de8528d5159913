"""`python scripts/wiki.py …` is `kb wiki …`."""

from kb import launch

if __name__ == "__main__":
    launch("wiki")
