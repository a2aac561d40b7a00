import re

import numpy as np
import pytest

from models.days import to_date
from models.explain.rules import split_at
from models.forecast.edits import Address
from models.import_choices import Choices
from tests.evidence import untrue_arcs
from tests.explain_client import ExplainClient
from tests.lakes import LAST_DAY, TARGET
from workflows.data.files.file_import import File, import_files
from workflows.forecast.open_site import open_site
from workflows.training.train import train_site


def test_sentences_are_true_of_their_samples_and_a_lab_result_counts_once(client, home):
    """A daily sonde, and phosphorus that is measured every 20 days and drives it."""
    rng, days = np.random.default_rng(0), np.arange(LAST_DAY - 1000, LAST_DAY)
    phosphorus = rng.uniform(11.5, 12.1, 50).round(1)
    values = 10 ** (3 * np.roll(phosphorus.repeat(20), 6) - 33 + rng.normal(0, 0.1, len(days)))

    def file(name, column, days, values):
        rows = [f"{to_date(day)},{value:.5g}" for day, value in zip(days, values, strict=True)]
        return File(name, "\n".join([f"date,{column}", *rows]).encode())

    files = [
        file("algae.csv", TARGET, days, values),
        file("nutrients.csv", "total_p_ug_l", days[::20], phosphorus),
    ]
    import_files(home, "pond", files, Choices())
    train_site(home, "pond", TARGET, lambda *_: None)
    checked = dict(untrue_arcs(home, "pond", 7, every=13))
    assert (len(checked) > 50, [faults for faults in checked.values() if faults]) == (True, [])

    meta_ensemble = open_site(home, "pond").model.meta_ensembles[7]
    arcs = (Address(7, e, 0, 1) for e in range(len(meta_ensemble.ensembles)))
    arc = next(a for a in arcs if split_at(meta_ensemble, a).input.variable == "total_p_ug_l")
    text = ExplainClient.on(client, "pond").do("open_link", query=f"arc={arc}").tab
    samples, shared_by = re.search(
        r"(\d+) distinct samples of Total phosphorus, over (\d+)", " ".join(text.split())
    ).groups()
    assert int(samples) <= 50 < int(shared_by)
    assert text.count("sampled ") > 30


@pytest.mark.parametrize("arc", ["7-0-0-1", "7-1-1-2", "7-2-0-3"])
def test_the_outline_offers_to_prune_the_rule_that_was_chosen(client, arc):
    tab = ExplainClient.on(client).do("open_link", query=f"arc={arc}&show=outline")
    chosen = re.search(
        r'aria-pressed="true"\s*>\s*<span>(.*?)\s*<span', tab.html["outline"], re.DOTALL
    )[1]
    assert chosen[1:].strip() in tab.html["proposal"]
