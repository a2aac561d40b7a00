import numpy as np
import pytest
from scipy import stats

from ingest.tables.sample_table import read_samples
from models.study.answers.organisms import community_report
from models.study.community.associations import correlations
from models.study.community.grouping import community_of
from models.study.community.taxa import taxa_in_table
from models.study.options import Options
from tests.samples import csv_of, guild_counts, unrelated_counts


def taxa_of(table, **options):
    return taxa_in_table(read_samples(csv_of(table)), Options(**options))


def test_every_pair_of_a_guild_is_linked_and_no_other():
    counts = guild_counts(members=5)[0].to_numpy(float)
    correlation, linked = correlations(counts)
    guild = np.repeat(range(3), 5)
    np.testing.assert_array_equal(linked, (guild[:, None] == guild) & ~np.eye(15, dtype=bool))
    np.testing.assert_allclose(correlation + np.eye(15), stats.spearmanr(counts).statistic)


def test_a_table_sorted_by_size_keeps_its_links():
    counts = guild_counts(members=5)[0].to_numpy(float)
    assert correlations(counts[counts.sum(axis=1).argsort()])[1][:5, :5].sum() == 20


@pytest.mark.parametrize("memory", [0, 0.8])
def test_unrelated_taxa_are_seldom_linked(memory):
    tables = (unrelated_counts(seed, memory=memory).to_numpy(float) for seed in range(20))
    assert sum(correlations(each)[1].any() for each in tables) <= 1


def test_unrelated_taxa_form_no_groups():
    taxa = taxa_of(unrelated_counts(0))
    report = community_report(taxa, community_of(taxa.counts, raw=False), None)
    assert list(report.findings.values()) == [False] * 7


def test_places_times_chemistry_and_totals_are_no_taxa_unless_kept():
    counts = guild_counts()[0]
    others = {"Year": 2020 + counts.index % 3, "Depth (m)": 1 + counts.index % 4}
    others |= {"pH": 7 + counts.index / 99, "TP (µg/L)": 5 + counts.index}
    table = counts.assign(**others, Total=counts.sum(axis=1), Everything=counts.sum(axis=1))
    taxa = taxa_of(table)
    assert taxa.names == list(counts)
    assert taxa.left_out.numeric == [*others, "Total"]
    assert taxa_of(table.drop(columns="Everything"), keep=("year",)).names == [*counts, "Year"]
