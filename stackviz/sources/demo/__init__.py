"""An invented team at work on an invented compiler. No person, PR or job here is real."""

# No GitHub organisation can have an underscore in its name, so this is nobody's repository.
NAME = "stackviz_demo/lumen"
VIEWER = "mira"
TEAMS = {
    "Compiler": ["mira", "tomas", "yuki", "priya", "oskar"],
    "Runtime": ["amara", "felix", "noor", "diego", "lena"],
}


def team_name(team: str) -> str:
    """As GitHub names it in a review request."""
    return f"{NAME.partition('/')[0]}/{team.lower()}"
