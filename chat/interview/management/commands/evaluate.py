import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, CommandError, CommandParser
from django.test import override_settings
from django.utils import timezone

from chat.ai import get_model, has_prices
from chat.conversations import Refusal
from chat.interview.definitions.bundled import bundled_journey
from chat.interview.definitions.importers.formats import read_form
from chat.interview.definitions.publishing import publish, spec_of
from chat.interview.definitions.schema import JourneySpec
from chat.interview.definitions.validation import in_language
from chat.interview.evaluation import table
from chat.interview.evaluation.manners import MANNERS
from chat.interview.evaluation.marking import Result, evaluate
from chat.interview.evaluation.respondents import RESPONDENTS
from chat.interview.evaluation.scratch import scratch_tables
from chat.interview.evaluation.script import Respondent
from chat.interview.evaluation.truths import Truths, longest_truths
from chat.interview.languages import active_language, in_best_language
from chat.interview.management.arguments import find_published, read_answer_sets, read_file

MAX_INTERVIEWS = 100  # For each respondent.


class Command(BaseCommand):
    help = (
        "Play simulated respondents through a journey and mark the answers. "
        "With a model, it spends tokens. It stores nothing."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "respondent",
            nargs="*",
            help=f"By default, those scripted for the bundled journey: {', '.join(RESPONDENTS)}. "
            f"With any option but --transcripts, those that can take any journey: {', '.join(MANNERS)}.",
        )
        parser.add_argument("--journey", help="A published journey's slug, or a file that could be imported.")
        given = parser.add_mutually_exclusive_group()
        given.add_argument("--answers", type=Path, help="Sets of true answers, in a file as for simulate.")
        given.add_argument("--interviews", type=int, help="How many sets to make up instead. By default, 1.")
        parser.add_argument(
            "--seed", type=int, help="Chooses the made-up answers and the wording. By default, 1."
        )
        parser.add_argument("--transcripts", action="store_true", help="Also print all that was said.")

    def handle(
        self, *, respondent: list[str], journey: str | None, transcripts: bool, **options: Any
    ) -> None:
        answers, interviews, seed = options["answers"], options["interviews"], options["seed"]
        scripted = RESPONDENTS if (journey, answers, interviews, seed) == (None,) * 4 else {}
        names = respondent or list(scripted or MANNERS)
        _check_names(names, {**scripted, **MANNERS})
        results: list[Result] = []
        try:
            spec = bundled_journey() if journey is None else self._find_journey(journey)
            sets = self._answer_sets(spec, answers, interviews)
            made = _make_respondents(spec, set(names) - set(scripted), sets, 1 if seed is None else seed)
            self._announce(spec)
            self._play(spec, [(name, made.get(name) or [scripted[name]]) for name in names], results)
        except (ImproperlyConfigured, Refusal) as error:
            raise CommandError(error) from error
        finally:
            # After Ctrl-C too, since these have been paid for and are stored nowhere.
            self._report(results, transcripts)
        if failed := [f"{result.name} {result.ending}" for result in results if result.ending != "finished"]:
            raise CommandError(f"Not every interview went through: {', '.join(failed)}.")

    def _find_journey(self, name: str) -> JourneySpec:
        if not {".", "/", "\\"} & set(name):  # No slug has one of these.
            return spec_of(find_published(name)).replace(slug=name)
        try:
            spec, losses = read_form(read_file(Path(name)))
        except Refusal as refusal:
            raise CommandError(f"{name} cannot be used.\n{refusal}") from None
        if losses:
            self.stderr.write("Some of this form could not be carried over. import_journey lists what.")
        return spec

    def _answer_sets(
        self, spec: JourneySpec, file: Path | None, count: int | None
    ) -> Sequence[Mapping[str, Any] | None]:
        """Returns the operator's values for each interview, or None where they are all to be made up."""
        if file is None:
            if count is not None and not 1 <= count <= MAX_INTERVIEWS:
                raise CommandError(f"--interviews must be from 1 to {MAX_INTERVIEWS}.")
            return [None] * (count or 1)
        sets = read_answer_sets(file, spec, self.stderr)
        if not 1 <= len(sets) <= MAX_INTERVIEWS:
            raise CommandError(f"{file} has {len(sets):,} sets of answers. Give 1 to {MAX_INTERVIEWS}.")
        return sets

    def _announce(self, spec: JourneySpec) -> None:
        model = get_model(spec.model)
        if model is None:
            self.stdout.write("There is no API key, so this evaluates guided mode and spends nothing.\n\n")
            return
        advice = (
            "" if has_prices(model.id) else " Some of its prices are unknown: give them in JOURNEY_PRICES."
        )
        self.stdout.write(f"This will spend tokens on {model.id}.{advice}\n\n")
        self.stdout.flush()

    @override_settings(JOURNEY_STARTS_PER_HOUR=0, JOURNEY_MESSAGES_PER_MINUTE=0)
    def _play(
        self, spec: JourneySpec, rows: Sequence[tuple[str, Sequence[Respondent]]], results: list[Result]
    ) -> None:
        with scratch_tables(), asyncio.Runner() as runner:
            version = publish(spec)
            self.stdout.write(table.heading())
            for name, respondents in rows:
                for respondent in respondents:
                    with in_best_language(version.all_languages):
                        results.append(evaluate(respondent, version, runner))
                self.stdout.write(table.row(name, results[-len(respondents) :]))
                self.stdout.flush()

    def _report(self, results: Sequence[Result], transcripts: bool) -> None:
        if results:
            self.stdout.write(table.total(results))
        for result in results:
            if lines := [*result.remarks, *(result.transcript if transcripts else ())]:
                self.stdout.write("\n  ".join([f"\n{result.name}", *lines]))


def _check_names(names: Sequence[str], known: Mapping[str, Any]) -> None:
    for name in names:
        if name in RESPONDENTS and name not in known:
            raise CommandError(
                f"{name!r} is scripted for the bundled journey, and takes no option but --transcripts. "
                f"Use any of {', '.join(MANNERS)}."
            )
        if name not in known:
            raise CommandError(f"There is no respondent {name!r}. Known: {', '.join(known)}.")


def _make_respondents(
    spec: JourneySpec, names: Iterable[str], sets: Sequence[Mapping[str, Any] | None], seed: int
) -> dict[str, list[Respondent]]:
    """Returns, for each manner, a respondent for each set. They use the language that the interview will."""
    made: dict[str, list[Respondent]] = {name: [] for name in names}
    with in_best_language([spec.language, *spec.languages] if spec.language else []):
        worded = in_language(spec, active_language()) if active_language() in spec.languages else spec
        for number, values in enumerate(sets, 1):
            own_seed, today = f"{seed} {number}", timezone.localdate()
            try:
                if values is None and number == 1:
                    truths = longest_truths(worded, own_seed, today)
                else:
                    truths = Truths(worded, values, own_seed, today)
            except Refusal as refusal:
                raise CommandError(
                    f"The journey would refuse set {number} of the answers. {refusal}"
                ) from None
            for name, respondents in made.items():
                respondent = MANNERS[name](truths).respondent()
                respondents.append(
                    replace(respondent, name=f"{name} {number}") if len(sets) > 1 else respondent
                )
    return made
