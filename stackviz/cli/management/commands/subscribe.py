import sys
from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from stackviz.accounts import teams
from stackviz.accounts.models import Person
from stackviz.cli.base import ProductCommand
from stackviz.errors import UserError
from stackviz.notify import channels, delivery
from stackviz.notify.forms import ChannelForm
from stackviz.notify.models import Channel
from stackviz.notify.notice import EVENTS
from stackviz.stacks import repositories


class Command(ProductCommand):
    help = "Add a notification channel. With no filter it hears of every stack in every repository."

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument(
            "--to",
            metavar="URL",
            help="an e-mail address, a Slack, Discord or other http(s) URL, or an Apprise URL; "
            "- reads it from standard input",
        )
        what.add_argument("--list", action="store_true", help="show the channels")
        what.add_argument("--remove", type=int, metavar="ID", help="remove a listed channel")
        parser.add_argument("--name", default="", help="what to call the channel")
        parser.add_argument("--repo", help="only this repository")
        parser.add_argument("--author", metavar="LOGIN", help="only stacks with a PR by this login")
        parser.add_argument("--team", help="only this team's stacks; see `stackviz team`")
        parser.add_argument(
            "--event", action="append", choices=EVENTS, help="only this event; may be repeated"
        )
        parser.add_argument(
            "--digest-at",
            nargs=2,
            metavar=("HH:MM", "ZONE"),
            help="when to send the event `digest`; the default is 09:00 UTC",
        )
        parser.add_argument("--test", action="store_true", help="send a test message now")

    def handle(self, *args: Any, **options: Any) -> None:
        owner = Person.local()
        listed = owner.channels.exclude(kind=Channel.Kind.INBOX).order_by("pk")
        if options["list"]:
            for channel in listed:
                self._describe(channel)
        elif options["remove"] is not None:
            if not listed.filter(pk=options["remove"]).delete()[0]:
                raise UserError("There is no such channel. See `stackviz subscribe --list`.")
            self.stdout.write(f"Removed channel {options['remove']}.")
        else:
            channel = self._subscribe(owner, options)
            if options["test"] and (error := delivery.send_test(channel)):
                raise UserError(f"The channel is saved, but its test failed. {error}")
            if options["test"]:
                self.stdout.write("The test message was delivered.")

    def _subscribe(self, owner: Person, options: dict[str, Any]) -> Channel:
        address = sys.stdin.readline() if options["to"] == "-" else options["to"]
        if "" in (options["repo"], options["author"], options["team"]):
            raise UserError("A filter is empty. Give it a value, or leave it out.")
        with transaction.atomic():
            channel, new = channels.add(owner, address, options["name"])
            if options["digest_at"]:
                _set_digest_time(channel, *options["digest_at"])
            subscription = channels.subscribe(
                channel,
                repo=options["repo"] or "",
                author=options["author"] or "",
                team=teams.require(options["team"]) if options["team"] else None,
                events=options["event"],
            )
        self._describe(channel)
        if new and channel.kind == Channel.Kind.WEBHOOK:
            self.stdout.write(f"Signing secret, shown only now: {channel.secret}")
        if (key := subscription.repository_key) and not repositories.find(key):
            self.say(f"{key} is not followed yet. Run `stackviz sync {key}`.")
        return channel

    def _describe(self, channel: Channel) -> None:
        state = "" if channel.enabled else " (switched off)"
        self.stdout.write(f"{channel.pk}  {channel}{state}  {channel.error}".rstrip())
        wants = [f"{each}: {', '.join(each.events)}" for each in channel.subscriptions.all()]
        for line in wants or ["Gets nothing: it has no subscription."]:
            self.stdout.write(f"   {line}")


def _set_digest_time(channel: Channel, time: str, zone: str) -> None:
    values = {"name": channel.name, "digest_time": time, "time_zone": zone}
    if not (form := ChannelForm(values, instance=channel)).is_valid():
        raise UserError("Write the digest's time and zone like `--digest-at 09:00 Europe/Berlin`.")
    form.save()
