"""Results as lines of text, for a terminal."""

import shlex
from typing import TYPE_CHECKING

from eigenweb.intake.labels import readings
from eigenweb.intake.photos import Skipped
from eigenweb.lab.models.file_source import FileSource
from eigenweb.lab.pages.evaluate.compare import Comparison
from eigenweb.lab.pages.evaluate.curves import VARIED, Curve
from eigenweb.lab.pages.evaluate.score import Score
from eigenweb.lab.pages.evaluate.strangers import Thresholds
from eigenweb.lab.pages.match.result import Match

if TYPE_CHECKING:
    from eigenweb.lab.pages.check.results import Checks

_LISTED = 10


def matches(found: list[Match]) -> str:
    lines = []
    for match in found:
        who = match.person or "an unlabelled photo"
        named = f", {who}" if match.verdict == "known" else f" (nearest: {who})"
        missed = " (no face was found in it)" if match.query.framed == "missed" else ""
        missed += f" (the main one of {len(match.query.boxes)} faces)" * bool(match.query.boxes[1:])
        lines.append(f"{match.query.name}: {str(match.verdict).replace('_', ' ')}{named}{missed}")
        lines += [
            f"  {place:>3}. {each.distance:>10.5g}  {each.person or '-':<16} {each.photo}"
            for place, each in enumerate(match.ranking, start=1)
        ]
    return _printable(lines)


def evaluation(
    score: Score,
    errors: Thresholds | None,
    curve: Curve | None,
    comparison: Comparison | None,
    skipped: list[Skipped],
) -> str:
    protocol, (low, high) = score.protocol, score.interval
    choices = protocol.plan | {"framing": protocol.framing} | protocol.recipe.typed()
    lines = [
        f"{score.correct} of {score.total} right: {score.accuracy:.1%} "
        f"(95% interval {low:.1%} to {high:.1%}), {score.people} people",
        f"Protocol: data {protocol.data}, " + ", ".join(f"{k} {v}" for k, v in choices.items()),
    ]
    if score.components_used and score.components_used != protocol.recipe.components:
        lines.append(f"Components used: {score.components_used}")
    if score.fold_deviation is not None:
        lines.append(f"Standard deviation over {score.folds} runs: {score.fold_deviation:.1%}")
    if score.strangers_total:
        lines.append(
            f"Verdicts: {score.named_right} of {score.total} named rightly; "
            f"{score.strangers_named} of {score.strangers_total} strangers' photos named"
        )
    if errors:
        lines.append(f"Equal-error rate: {errors.equal_error_rate:.1%}")
    if score.copies:
        lines.append(
            f"Beware: {score.copies} photos are the same picture as one of another person or "
            "gallery, which falsifies the score."
        )
    if score.no_face:
        lines.append(f"Counted as wrong: {score.no_face} test photos, because no face was found")
    if score.left_out:
        lines.append(
            f"Not used: {score.left_out} photos with no person, or with no face to train on"
        )
    if curve:
        for line in curve.lines:
            which = f" with {curve.against} {line.value}" * bool(curve.against)
            lines += ["", f"{VARIED[curve.vary]}, and the photos right{which}:"]
            lines += [f"  {point.at:>5}  {point.correct} of {point.total}" for point in line.points]
        lines += curve.left_out.values()
        if best := curve.chosen:
            lines.append(
                f"These were cross-validated inside the training photos. The best ({best.value}, "
                f"{curve.vary} {best.at}) gets {best.correct} of {best.total} test photos right."
            )
    if comparison:
        lines += ["", f"Right of {comparison.total}:"]
        for row in comparison.methods:
            cells = ", ".join(f"{distance} {count}" for distance, count in row.correct.items())
            lines.append(f"  {row.method:<12} {row.need or cells}")
    mistakes = [
        f"{each.query.photo} was taken for {each.named or each.nearest.photo}; "
        f"{each.query.person} is at rank {each.rank}"
        for each in score.mistakes
    ]
    for heading, items in [("Mistakes", mistakes), ("Skipped", [each.reason for each in skipped])]:
        if items:
            lines += ["", f"{heading} ({len(items)}):", *(f"  {item}" for item in items[:_LISTED])]
            lines += ["  ... --json lists them all"] * (len(items) > _LISTED)
    return _printable(lines)


def checks(found: "Checks") -> str:
    lines = []
    for each in found.checks:
        state = "follows" if each.rests_on else "right" if each.ok else "wrong"
        lines.append(" ".join([f"{each.name}: {state}.", *each.conventions, each.hint]).strip())
    return _printable(lines)


def who_is_who(source: FileSource) -> str:
    rule, people = source.arrivals["training"].rule, source.snapshot.people
    read = (
        f"{len(people)} people ({', '.join(people[:3])}…), by {readings.words_for(rule)}"
        if people
        else "nobody"
    )
    return _printable([f"Who is who: {read}. {other_readings(source)}".strip()])


def other_readings(source: FileSource) -> str:
    arrival = source.arrivals["training"]
    current = readings.read_people(arrival.clues, arrival.rule).people
    others = [
        each for each in readings.other_readings(arrival.clues, current) if each.count_of_people > 1
    ]
    return _printable(
        [" ".join(f"--people {shlex.quote(e.rule)} gives {e.count_of_people}." for e in others)]
    )


def _printable(lines: list[str]) -> str:
    """A file's name may hold codes that a terminal would obey."""
    controls = dict.fromkeys([*range(32), *range(127, 160)], "?")
    return "\n".join(line.translate(controls) for line in lines)
