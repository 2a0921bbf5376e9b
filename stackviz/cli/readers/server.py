"""Answers from a team's server, through its API and under its access rules."""

import re
from datetime import datetime, timedelta
from itertools import count
from typing import Any, TypeVar

import httpx
import msgspec
from django.utils import timezone

from stackviz import __version__
from stackviz.cli.readers.base import Reader, TryLater, Wanted
from stackviz.errors import UserError
from stackviz.stacks import public
from stackviz.stacks.public import Page

Answer = TypeVar("Answer")

_TIMEOUT_SECONDS = 30
_SITE = re.compile(r"https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/[\w./-]*)?", re.IGNORECASE)


class ServerReader(Reader):
    refreshes_in_background = True

    def __init__(self, site: str, token: str) -> None:
        if not _SITE.fullmatch(site):
            raise UserError(
                "STACKVIZ_SERVER is not a site's URL. Write it like https://stackviz.example.com."
            )
        if not re.fullmatch(r"[!-~]*", token):
            raise UserError("STACKVIZ_TOKEN holds a space or an odd character. Copy it again.")
        self._site = site.rstrip("/").removesuffix("/api/v1")
        self._has_token = bool(token)
        self._clock_offset: timedelta | None = None
        headers = {"User-Agent": f"stackviz/{__version__}"}
        self._http = httpx.Client(
            headers=headers | ({"Authorization": f"Bearer {token}"} if token else {}),
            follow_redirects=False,  # the token is for this server alone
            timeout=_TIMEOUT_SECONDS,
        )

    def close(self) -> None:
        self._http.close()

    def repositories(self) -> list[public.Repository]:
        if (page := self._get("repos", Page[public.Repository])) is None:
            raise self._not_stackviz()
        return [each for each in page.items if not each.demo] or page.items

    def repository(self, name: str) -> public.Repository | None:
        return self._get(f"repos/{name}", public.Repository)

    def stacks(self, repo: str, filter_text: str) -> list[public.Stack]:
        found: dict[int, public.Stack] = {}  # a stack can move to the next page between requests
        for offset in count(step=public.MAX_PAGE):
            asked = {"q": filter_text, "limit": public.MAX_PAGE, "offset": offset}
            page = self._get(f"repos/{repo}/stacks", Page[public.Stack], **asked) or Page([], 0)
            found |= {stack.id: stack for stack in page.items}
            if len(page.items) < public.MAX_PAGE:
                break
        return list(found.values())

    def stack(self, repo: str, stack_id: int) -> public.Stack | None:
        return self._get(f"repos/{repo}/stacks/{stack_id}", public.Stack)

    def pulls(self, wanted: Wanted) -> list[public.Pull]:
        return self._pulls(wanted)

    def can_refresh(self, repo: str) -> bool:
        repository = self.repository(repo)
        return bool(repository and repository.followed)

    def refresh(self, wanted: Wanted) -> None:
        self._pulls(wanted, refresh=True)

    def now(self) -> datetime:
        if self._clock_offset is None:
            self.repositories()
        return timezone.now() + (self._clock_offset or timedelta())

    def not_stored(self, repo: str, number: int | None = None) -> UserError:
        if number is not None and self.repository(repo):
            return UserError(f"{self._site} does not have #{number} of {repo}. Check the number.")
        self.repositories()  # every other site answers 404 too
        return UserError(f"{self._site} does not follow {repo}, or you may not read it.")

    def _pulls(self, wanted: Wanted, **more: Any) -> list[public.Pull]:
        names = {"number": wanted.numbers, "branch": wanted.branches, "head": wanted.head_shas}
        found: dict[int, public.Pull] = {}
        for start in range(0, max(map(len, names.values())), public.MAX_NAMED):
            part = {key: list(each[start:][: public.MAX_NAMED]) for key, each in names.items()}
            page = self._get(f"repos/{wanted.repo}/pulls", Page[public.Pull], **part, **more)
            found |= {pull.number: pull for pull in page.items} if page else {}
        return list(found.values())

    def _get(self, path: str, kind: type[Answer], **parameters: Any) -> Answer | None:
        """None for what the server does not have, or does not show to this token."""
        try:
            response = self._http.get(f"{self._site}/api/v1/{path}", params=parameters)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            reason = str(error).rstrip(".") or type(error).__name__
            raise TryLater(f"Cannot reach {self._site}: {reason}.") from error
        if response.status_code == 404:
            return None
        if response.status_code != 200:
            raise self._refusal(response)
        try:
            answer = msgspec.json.decode(response.content, type=kind)
            moment = datetime.fromisoformat(response.headers[public.TIME_HEADER])
        except (msgspec.DecodeError, KeyError, ValueError) as error:
            raise self._not_stackviz() from error
        self._clock_offset = moment - timezone.now()
        return answer

    def _refusal(self, response: httpx.Response) -> UserError:
        status = response.status_code
        if response.next_request:
            target = response.next_request.url
            return UserError(
                f"{self._site} redirects to {target.scheme}://{target.netloc.decode()}, and the "
                "token is not sent on. Set STACKVIZ_SERVER to the URL of stackviz itself."
            )
        if status == 401:
            fault = "refuses STACKVIZ_TOKEN" if self._has_token else "needs STACKVIZ_TOKEN"
            return UserError(f"{self._site} {fault}. Make a token at {self._site}/-/tokens.")
        if status >= 500 or status == 429:
            return TryLater(f"{self._site} answers with status {status}. Try again in a moment.")
        try:
            return UserError(msgspec.json.decode(response.content, type=public.Error).detail)
        except msgspec.DecodeError:
            return UserError(f"{self._site} answers with status {status}. Check STACKVIZ_SERVER.")

    def _not_stackviz(self) -> UserError:
        return UserError(
            f"{self._site} does not answer as stackviz {__version__} does. Check STACKVIZ_SERVER, "
            "and that both run the same version."
        )
