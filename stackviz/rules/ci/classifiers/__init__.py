"""Of which kind a failure is. Dr. CI says so where it runs, and elsewhere the trunk's checks do."""

from datetime import datetime

from stackviz.rules.ci.classifiers.base import Classifier
from stackviz.rules.ci.classifiers.drci import DrCI
from stackviz.rules.ci.classifiers.own_history import OwnHistory
from stackviz.rules.facts import PullFacts
from stackviz.rules.landing.policy import LandingPolicy


def choose_classifier(facts: PullFacts, policy: LandingPolicy, now: datetime) -> Classifier:
    drci_runs = facts.report is not None or facts.summary is not None
    return (DrCI if drci_runs else OwnHistory)(facts, policy, now)
