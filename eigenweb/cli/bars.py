"""Progress on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

_PROGRESS_STEPS = 200


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal, for work that turns out to take a while."""
    began, bars = time.monotonic(), list[Any]()
    with ExitStack() as stack:

        def report(share: float) -> None:
            if not bars and time.monotonic() - began > 0.3 and sys.stderr.isatty():
                bar = click.progressbar(length=_PROGRESS_STEPS, label=title, file=sys.stderr)
                bars.append(stack.enter_context(bar))
            for bar in bars:
                bar.update(max(0, int(share * _PROGRESS_STEPS) - bar.pos))

        yield report
        if bars:
            report(1)
