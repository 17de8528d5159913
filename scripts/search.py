"""`python scripts/search.py …` is `kb search …`."""

from kb import launch

if __name__ == "__main__":
    launch("search")
