import pytest

HOSTED = {
    "STACKVIZ_URL": "https://stacks.example.com",
    "STACKVIZ_OAUTH_CLIENT_ID": "id",
    "STACKVIZ_OAUTH_CLIENT_SECRET": "invented",
    "STACKVIZ_ALLOWED_ORGS": "acme",
}


@pytest.mark.parametrize(
    ("change", "cure"),
    [
        ({"STACKVIZ_OAUTH_CLIENT_SECRET": ""}, "half set up"),
        ({"STACKVIZ_ALLOWED_ORGS": ""}, "Nobody could sign in"),
        ({"STACKVIZ_URL": "stacks.example.com"}, "Write it like https://"),
        ({"STACKVIZ_URL": "https://stacks.example.com:port"}, "Write it like https://"),
        ({"STACKVIZ_EMAIL_URL": "imap://ann:hunter2@localhost"}, "Write smtp+tls://"),
    ],
)
def test_a_bad_setting_stops_start_up_with_one_line(installation, change, cure):
    done = installation.run("login", check=False, **HOSTED | change)
    assert done.returncode and cure in done.stderr and "hunter2" not in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_another_machines_address_needs_github_sign_in(installation):
    done = installation.run("login", check=False, STACKVIZ_URL="http://devbox:8000")
    assert done.returncode and "needs GitHub sign-in" in done.stderr
