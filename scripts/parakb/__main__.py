"""`kb`, or `python -m parakb`: a process that runs one command, and can spare a search the rest of Python's work."""

import gc
import os


def run() -> None:
    gc.set_threshold(20_000)  # before the imports, whose objects all stay
    import argparse

    from parakb.cli import main

    vars(argparse)["_"] = str  # the help is English: look for no translation
    main(end_search=os._exit)  # it leaves nothing to close


if __name__ == "__main__":
    run()
