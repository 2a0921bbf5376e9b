from typing import Any

from django.core.management import CommandParser

from stackviz.accounts import rosters, teams
from stackviz.accounts.models import Team
from stackviz.cli.base import ProductCommand
from stackviz.errors import UserError


class Command(ProductCommand):
    help = "List the teams, or set one's members."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", nargs="?", metavar="NAME")
        parser.add_argument("logins", nargs="*", metavar="LOGIN", help="replaces the members")
        how = parser.add_mutually_exclusive_group()
        how.add_argument("--github", metavar="ORG/SLUG", help="keep in step with a GitHub team")
        how.add_argument("--delete", action="store_true", help="with its subscriptions")

    def handle(self, *args: Any, **options: Any) -> None:
        name, github = options["name"], options["github"] or ""
        logins = teams.split_logins(" ".join(options["logins"]))
        if logins and (github or options["delete"]):
            raise UserError("Logins do not go with --github or --delete. Leave one out.")
        if options["delete"]:
            team = teams.require(name or "")
            teams.delete(team)
            self.stdout.write(f"Deleted {team.name}, with any subscriptions to it.")
        elif logins or github:
            self._describe(self._save(name or "", logins, github))
        else:
            for team in [teams.require(name)] if name else Team.objects.all():
                self._describe(team)
            if not Team.objects.exists():
                self.say("No teams yet. Make one with `stackviz team NAME LOGIN...`.")

    def _save(self, name: str, logins: list[str], github: str) -> Team:
        team = teams.save(teams.named(name) or Team(), name, logins, github)
        if github:
            rosters.refresh(team)
        if team.sync_error:
            raise UserError(
                f"The team is saved, but GitHub did not list its members. {team.sync_error}"
            )
        return team

    def _describe(self, team: Team) -> None:
        source = f" ({team.github_team})" if team.github_team else ""
        self.stdout.write(f"{team.name}{source}: {' '.join(team.logins)}")
