"""Which organisms move together?"""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import dendrogram

from models.explain import words
from models.study.answers.mixtures import (
    community_types,
    gaussian_groups,
    heat_map,
    indicator_taxa,
    led_by,
)
from models.study.answers.models import AXES, points
from models.study.community.associations import FALSE_DISCOVERIES
from models.study.community.grouping import LINKAGES, SEEN_IN, Community
from models.study.community.indicators import WITHOUT, Comparison
from models.study.community.taxa import Taxa
from models.study.options import GROUPINGS, Grouping
from models.study.prediction.learners import NAMES
from models.study.prediction.metrics import METRICS
from models.study.report import (
    Answer,
    Bar,
    Bars,
    Curve,
    Curves,
    Dendrogram,
    Report,
    ResultTable,
    StudyQuestion,
)

_PAIRS_DRAWN, _PAIRS_LISTED = 10, 2_000
_WEAK_SILHOUETTE = 0.25


def community_report(taxa: Taxa, community: Community, comparison: Comparison | None) -> Report:
    names = [taxa.names[place] for place in community.common]
    answers = [
        _pairs(names, community),
        _tree(names, community),
        _linkages(community),
        gaussian_groups(names, community),
        community_types(taxa, community),
        heat_map(taxa, community),
        indicator_taxa(taxa, community),
    ]
    figures = _figures(taxa, community)
    if comparison:
        answers.append(_with_and_without(comparison))
        figures["comparison"] = {
            name: {inputs: score.value for inputs, score in row.items()}
            for name, row in comparison.score.items()
        }
    about = f"{len(taxa.names):,} taxa, counted in {len(taxa.samples):,} samples."
    return Report(about, taxa.notes, answers, figures)


def _figures(taxa: Taxa, community: Community) -> dict[str, Any]:
    tree, gaussians = community.tree, community.gaussians
    return {
        "cophenetic": {LINKAGES[method]: value for method, value in tree.cophenetic.items()},
        "clusters": len(tree.indicators),
        "silhouette": max(tree.silhouette.values()),
        "gaussians": {
            "aic": int(gaussians.aic.argmin()) + 1,
            "bic": int(gaussians.bic.argmin()) + 1,
        },
        "types": len(community.mixture.weights),
        "dirichlet": [
            {
                "laplace": each.laplace,
                "bic": each.bic,
                "aic": each.aic,
                "weights": each.weights.tolist(),
            }
            for each in community.mixtures
        ],
        "indicators": {
            str(grouping): [taxa.names[place] for place in places]
            for grouping, places in community.indicators.items()
        },
    }


def _with_and_without(comparison: Comparison) -> Answer:
    titles = {WITHOUT: "Without taxa", **{str(each): name for each, name in GROUPINGS.items()}}
    score, metric = comparison.score, comparison.metric
    table = np.array([[score[name][inputs].value for name in score] for inputs in titles])
    gain = (table[1:] - table[0]).mean(axis=1)
    best = list(titles.values())[1 + gain.argmax()]
    sentence = (
        "They do not help: no set of indicator taxa adds as much as a point, averaged over three "
        "models."
    )
    if gain.max() > 0.01:
        noise = np.mean([row[WITHOUT].spread for row in score.values()]) / 2
        sentence = (
            f"{'They help' if gain.max() > noise else 'They may help, but it could be chance'}: "
            f"those from “{best}” add {points(gain.max())}, averaged over three models."
        )
    bars = list(map(Bar, titles.values(), table))
    return Answer(
        "indicators",
        StudyQuestion.ORGANISMS,
        "Do indicator taxa improve predictions?",
        sentence,
        f"{comparison.about} The indicator taxa are chosen again each time, from the training "
        "samples alone.",
        [Bars(AXES[metric], [NAMES[name] for name in score], bars)],
        ResultTable(
            ["Model", "Indicator taxa", METRICS[metric], "SD"],
            [
                [NAMES[name], titles[inputs], each.value, each.spread]
                for name, row in score.items()
                for inputs, each in row.items()
            ],
            (METRICS[metric],),
        ),
    )


def _pairs(names: list[str], community: Community) -> Answer:
    found = community.associations
    first, second = np.triu_indices(len(names), 1)
    effect, real = found.effect[first, second], found.significant[first, second]
    order = np.lexsort([-np.abs(effect), ~real])[:_PAIRS_LISTED]
    pairs = [(names[first[each]], names[second[each]]) for each in order]
    sentence = "No pair of taxa occurs together, or apart, more than chance would have it."
    if real.any():
        together = int((effect[real] > 0).sum())
        sentence = (
            f"Beyond chance, taxa occur together in {words.count(together, 'pair')} and apart in "
            f"{real.sum() - together}. The strongest link is between {' and '.join(pairs[0])}."
        )
    partial = found.partial[first, second]
    return Answer(
        "associations",
        StudyQuestion.ORGANISMS,
        "Pairs of taxa",
        sentence,
        f"Partial correlations of {'raw counts' if community.raw else 'log10(count + 1)'} among "
        f"the {len(names)} taxa seen in at least "
        f"{SEEN_IN:.0%} of samples, against random tables. "
        f"{FALSE_DISCOVERIES:.0%} of the links may still be chance, and more among rare taxa.",
        [
            Bars(
                "Standard deviations from chance (below zero: apart)",
                [" + ".join(pair) for pair in pairs[:_PAIRS_DRAWN]],
                [Bar("Association", effect[order[:_PAIRS_DRAWN]])],
                percent=False,
            )
        ],
        ResultTable(
            ["Taxon", "Other taxon", "Partial correlation", "Effect size", "Beyond chance"],
            [
                [*pair, float(partial[each]), float(effect[each]), "yes" if real[each] else "no"]
                for pair, each in zip(pairs, order, strict=True)
            ],
        ),
    )


def _linkages(community: Community) -> Answer:
    tree = community.tree
    names, values = list(LINKAGES.values()), np.array(list(tree.cophenetic.values()))
    counts, widths = np.array(list(tree.silhouette.items())).T
    chosen = LINKAGES[tree.method]
    limit = ", the most that were tried" if len(tree.indicators) == counts[-1] else ""
    return Answer(
        "linkage",
        StudyQuestion.ORGANISMS,
        "Choosing the tree",
        f"Of four ways to build the tree, “{chosen}” keeps the links best. It cuts most cleanly "
        f"into {len(tree.indicators)} clusters{limit}.",
        "Cophenetic correlation says how well a tree keeps the distances between taxa. The "
        "silhouette says how distinct its clusters are. Both are 1 at best.",
        [
            Bars(
                "Cophenetic correlation",
                names,
                [Bar("Correlation", values)],
                percent=False,
                stressed=(chosen,),
            ),
            Curves(
                "Clusters",
                "Silhouette",
                [Curve("", counts, widths)],
                "counts",
                chosen=len(tree.indicators),
            ),
        ],
        ResultTable(
            ["Measure", "Of", "Value"],
            [["Cophenetic correlation", *row] for row in zip(names, values.tolist(), strict=True)]
            + [
                ["Silhouette", f"{count} clusters", value]
                for count, value in tree.silhouette.items()
            ],
        ),
    )


def _tree(names: list[str], community: Community) -> Answer:
    tree = community.tree
    drawn, clusters = dendrogram(tree.joins, no_plot=True), len(tree.indicators)
    sentence = (
        f"The taxa fall into {clusters} clusters. {led_by(names, tree.cluster, tree.indicators)}"
    )
    if max(tree.silhouette.values()) < _WEAK_SILHOUETTE:
        sentence += " The clusters overlap a good deal, so treat them as a rough guide."
    plot = Dendrogram(
        [names[leaf] for leaf in drawn["leaves"]],
        (tree.cluster[drawn["leaves"]] + 1).tolist(),
        (np.array(drawn["icoord"]) - 5) / 10,  # SciPy puts leaves at 5, 15, 25...
        np.array(drawn["dcoord"]),
        float(tree.joins[len(names) - clusters - 1 :][:2, 2].mean()),
    )
    return Answer(
        "tree",
        StudyQuestion.ORGANISMS,
        GROUPINGS[Grouping.HIERARCHICAL],
        sentence,
        "Taxa that join low down occur together. A cluster’s indicator is its most central taxon.",
        [plot],
        ResultTable(
            ["Taxon", "Cluster", "Its indicator"],
            [
                [
                    names[leaf],
                    int(tree.cluster[leaf]) + 1,
                    names[tree.indicators[tree.cluster[leaf]]],
                ]
                for leaf in drawn["leaves"]
            ],
        ),
    )
