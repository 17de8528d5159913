"""Filing sources into the corpus, and correcting what was filed."""
