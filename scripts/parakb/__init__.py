"""parakb: work files as Markdown notes that an assistant searches with ripgrep and cites."""

__version__ = "0.1.0"
