"""`autograder prices`: all that has a price in an exercise, which an assignment may change."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from autograder import terminal
from autograder.author.refreshing import refresh
from autograder.book import Book, generated, with_built_in
from autograder.errors import WorkbookError
from autograder.instructor.assignment_file import nearest
from autograder.report import Mistake


def price_list(id: str, own_book: Path | None) -> str:
    book = with_built_in(own_book)
    exercise = book.find(id)
    list(refresh(book, [exercise] if exercise.solution.is_file() else []))
    known, price = generated.stored_prices(exercise).items(), attrgetter("id", "cost")
    slips = sorted(_slips(), key=price)
    lines = [f"{exercise.id}: {exercise.title}. Costs are out of 10, whatever it is worth.", ""]
    lines += ["Its known mistakes:" if known else "It has no known mistakes."]
    lines += [_line(Mistake(key, *entry)) for key, entry in known]
    lines += ["", "Slips, which any exercise can have:"]
    lines += [_line(next(alike)) for _, alike in groupby(slips, key=price)]
    example = next(iter(known), ["missing_import"])[0]
    lines += ["", "To set your own, in the assignment's file:"]
    return "\n".join([*lines, f"  [prices.{exercise.id}]", f"  {example} = 1"])


def require_known_mistakes(book: Book, prices: Mapping[str, Mapping[str, float]]) -> None:
    for id, costs in prices.items():
        known = list(generated.stored_prices(book[id]))
        if costs.keys() - known:
            known += dict.fromkeys(each.id for each in _slips())
        for mistake in costs.keys() - known:
            raise WorkbookError(
                f"Nothing was released: [prices.{id}] has {mistake!r}, which is no known mistake "
                f"of {id}. {nearest(mistake, known)} To list them: autograder prices {id}"
            )


def _slips() -> Iterator[Mistake]:
    from autograder.marking.mends import SLIPS  # imports torch

    for slip in SLIPS:
        yield Mistake(slip.id, slip.says.format(line="N", name="NAME", was="WORD"), slip.cost)


def _line(mistake: Mistake) -> str:
    return f"  {mistake.id} = {mistake.cost:g}\n{terminal.wrap(mistake.message, 6)}"
