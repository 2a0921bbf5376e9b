"""Landing by GitHub's own merge button."""

from stackviz.rules.landing.policy import LandingPolicy


class GitHubMerge(LandingPolicy):
    @property
    def land_command(self) -> str:
        return f"gh pr merge {self.url}"
