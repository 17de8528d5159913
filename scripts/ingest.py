"""`python scripts/ingest.py …` is `kb ingest …`."""

from kb import launch

if __name__ == "__main__":
    launch("ingest")
