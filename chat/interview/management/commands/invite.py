from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from chat.background import can_send_mail
from chat.conf import setting
from chat.conversations import Refusal
from chat.interview.invitations import inviting
from chat.interview.invitations.checking import Checked, check_list
from chat.interview.invitations.letters import in_language_for, letter_for
from chat.interview.invitations.matching import guess_matching
from chat.interview.invitations.tables import read_table
from chat.interview.management.arguments import find_published, read_file
from chat.interview.models import Mailing, Version


class Command(BaseCommand):
    help = "Mail a personal link to each row of a CSV or XLSX file: email, name, and keys to prefill."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--subject", default="", help="In the journey's main language. By default, its title."
        )
        parser.add_argument("--message", default="", help="In the journey's main language.")
        parser.add_argument(
            "--remind",
            default="",
            metavar="DAYS",
            help="When to remind those who have not finished, such as 3,7.",
        )
        parser.add_argument(
            "--dates", choices=["day-first", "month-first"], help="How to read a date like 03/04/1990."
        )
        parser.add_argument(
            "--skip-bad-rows", action="store_true", help="Invite the others even if some rows are bad."
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="Check the list and show the mail, and invite nobody."
        )
        parser.add_argument(
            "--links", type=Path, metavar="CSV", help="Write the links to this file, and send no mail."
        )

    def handle(self, *, slug: str, file: Path, links: Path | None, **options: Any) -> None:
        version = find_published(slug)
        try:
            inviting.check_can_invite(version.journey)
            checked = self._check(file, version, options)
            mailing = Mailing(
                journey=version.journey,
                site=_site(),
                words={
                    version.language or settings.LANGUAGE_CODE: inviting.read_words(
                        options["subject"], options["message"]
                    )
                },
                reminder_days=inviting.read_reminder_days(options["remind"]),
            )
            if options["dry_run"]:
                self._preview(mailing, checked)
            if checked.bad and not options["skip_bad_rows"]:
                raise Refusal("Correct those rows, or leave them out with --skip-bad-rows.")
            if options["dry_run"]:
                return None
            if links:
                return self._write_links(mailing, checked, links)
            if not can_send_mail():
                raise Refusal(
                    "This site has no mail server. Set JOURNEY_SMTP_URL, "
                    "or get the links as a spreadsheet with --links links.csv."
                )
            count = inviting.invite(mailing, checked.people, by_mail=True)
        except Refusal as refusal:
            raise CommandError(f"Nobody was invited.\n{refusal}") from None
        return self.stdout.write(f"Invitations queued: {count:,}. Journey sends them while it is running.")

    def _check(self, file: Path, version: Version, options: dict[str, Any]) -> Checked:
        table = read_table(read_file(file))
        matching = guess_matching(table, version)
        matching.date_order = options["dates"] or ""
        checked = check_list(table, matching, version)
        if checked.unclear_date:
            raise Refusal(
                f"In {checked.unclear_date}, is the day or the month first? "
                "Say with --dates day-first or --dates month-first."
            )
        for warning in checked.warnings:
            self.stdout.write(warning)
        used = {*matching.roles.values(), *matching.keys}
        if matching.keys:
            self.stdout.write(
                f"Prefilled: {', '.join(matching.keys[column] for column in sorted(matching.keys))}"
            )
        if unused := [
            heading for column, heading in enumerate(table.headings) if heading and column not in used
        ]:
            self.stdout.write(f"Columns that match no question: {', '.join(unused)}")
        for kind, rows in [("Bad", checked.bad), ("Duplicate", checked.duplicates)]:
            for row in rows:
                self.stdout.write(f"{kind} row {row.row}, {row.who}: {row.why}")
        return checked

    def _preview(self, mailing: Mailing, checked: Checked) -> None:
        self.stdout.write(f"People to invite: {len(checked.people):,}.")
        for person in checked.people[:1]:
            invitee = inviting.sample_invitee(mailing, person)
            with in_language_for(invitee):
                email = letter_for(invitee).as_email()
            self.stdout.write(f"\nTo: {person.email}\nSubject: {email['subject']}\n\n{email['body']}")

    def _write_links(self, mailing: Mailing, checked: Checked, path: Path) -> None:
        try:
            path.touch(mode=0o600)  # First, so that nobody is invited if it cannot be written.
            count = inviting.invite(mailing, checked.people, by_mail=False)
            with path.open("w", encoding="utf-8", newline="") as file:
                file.writelines(inviting.links_as_csv(inviting.invitees_of(mailing.journey)))
        except OSError as error:
            raise CommandError(f"Cannot write {path}: {error.strerror}.") from None
        self.stdout.write(f"New links: {count:,}. {path} has all of this journey's. No mail was sent.")


def _site() -> str:
    if not (site := setting("JOURNEY_URL")):
        raise Refusal(
            "The links need this site's address. Set JOURNEY_URL, such as https://forms.example.org."
        )
    return str(site)
