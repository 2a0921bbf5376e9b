"""Landing by `ghstack land`, which pushes a PR and those under it to the default branch."""

from stackviz.rules.landing.policy import LandingPolicy


class GhstackLand(LandingPolicy):
    def lands_with(self, lower: LandingPolicy) -> bool:
        return lower.facts.ghstack

    @property
    def land_command(self) -> str:
        return f"ghstack land {self.url}"
