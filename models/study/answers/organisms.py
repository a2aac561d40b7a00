"""Which organisms move together?"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import dendrogram

from models import words
from models.arrays import Flags, Floats
from models.study.answers.mixtures import (
    community_types,
    gaussian_groups,
    heat_map,
    indicator_taxa,
    led_by,
)
from models.study.answers.models import AXES, with_interval
from models.study.chance import matters
from models.study.community.associations import FALSE_DISCOVERIES, correlations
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
_YES_NO = ("no", "yes")
_WEAK_SILHOUETTE = 0.25


def community_report(taxa: Taxa, community: Community, comparison: Comparison | None) -> Report:
    names = [taxa.names[place] for place in community.common]
    correlation, linked = correlations(taxa.counts[:, community.common])
    # Each method finds groups in any table. Groups of taxa mean something only if most taxa are
    # linked, and types of sample only if some are.
    with_links = int(linked.any(axis=1).sum())
    most = 2 * with_links >= len(names)
    groupings = [
        (_tree(names, community), most),
        (_linkages(community), most),
        (gaussian_groups(names, community), most),
        (community_types(taxa, community), with_links > 0),
        (heat_map(taxa, community), with_links > 0),
        (indicator_taxa(taxa, community), most),
    ]
    answers = [_pairs(names, community, correlation, linked)]
    doubts = (
        f"{with_links} of {len(names)} taxa are linked, so any clusters could be chance.",
        "With no clusters beyond chance, it does not matter how they are joined.",
        "Gaussian mixtures give no second opinion on groups that could be chance.",
        "The samples fall into no types of community beyond chance.",
        "A heat map has no pattern to show.",
        "No taxon can stand for a group that could be chance.",
    )
    for (answer, stands), doubt in zip(groupings, doubts, strict=True):
        if stands:
            answers.append(replace(answer, beats_chance=answer.beats_chance is not False))
        else:
            plots = answer.plots if with_links else []
            answers.append(replace(answer, sentence=doubt, plots=plots, beats_chance=False))
    figures = _figures(taxa, community)
    figures |= {"linked_pairs": int(linked.sum()) // 2, "left_out": taxa.left_out.numeric}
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
                "laplace": mixture.laplace,
                "bic": mixture.bic,
                "aic": mixture.aic,
                "weights": mixture.weights.tolist(),
            }
            for mixture in community.mixtures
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
    best, gain = max(comparison.gain.items(), key=lambda each: (matters(each[1]), each[1].value))
    sentence = (
        f"{'Yes' if matters(gain) else 'Not beyond chance'}. The best set, from “{titles[best]}”, "
        f"changes the score by {with_interval(gain)}, averaged over three models."
    )
    bars = list(map(Bar, titles.values(), table, strict=False))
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
        matters(gain),
    )


def _pairs(names: list[str], community: Community, correlation: Floats, linked: Flags) -> Answer:
    found, at = community.associations, np.triu_indices(len(names), 1)
    correlation, real, direct = correlation[at], linked[at], (found.significant & linked)[at]
    order = np.lexsort([-np.abs(correlation), ~real])[:_PAIRS_LISTED]
    pairs = [(names[at[0][each]], names[at[1][each]]) for each in order]
    closest = f"{' and '.join(pairs[0])}, at {words.number(correlation[order[0]])}"
    sentence = f"No pair of taxa is linked beyond chance, not even the closest: {closest}."
    drawn = order[: min(_PAIRS_DRAWN, int(real.sum()))]
    if real.any():
        together, apart = int((correlation[real] > 0).sum()), int((correlation[real] < 0).sum())
        opposed = f", and in opposite ways in {apart:,}" if apart else ""
        sentence = (
            f"Beyond chance, taxa rise and fall together in {words.count(together, 'pair')}"
            f"{opposed}. The strongest link is between {closest}."
        )
        if together > len(real) / 2:
            sentence += " Most taxa follow the size of the whole sample, which may be the cause."
    table = np.column_stack([found.partial[at], found.effect[at], correlation])[order].tolist()
    return Answer(
        "associations",
        StudyQuestion.ORGANISMS,
        "Pairs of taxa",
        sentence,
        f"Rank correlations among the {len(names)} taxa seen in at least {SEEN_IN:.0%} of samples. "
        "A pair must beat the luckiest pair of a shuffled table. A link is direct if it remains "
        "with all other taxa held fixed: the partial correlation of "
        f"{'raw counts' if community.raw else 'log10(count + 1)'}, and its effect size against "
        f"random tables. {FALSE_DISCOVERIES:.0%} of direct links may be indirect.",
        [
            Bars(
                "Correlation (below zero: opposite ways)",
                [" + ".join(pair) for pair in pairs[: len(drawn)]],
                [Bar("Correlation", correlation[drawn])],
                percent=False,
            )
        ]
        if real.any()
        else [],
        ResultTable(
            [
                "Taxon",
                "Other taxon",
                "Correlation",
                "Beyond chance",
                "Direct",
                "Partial correlation",
                "Effect size",
            ],
            [
                [
                    *pair,
                    plain,
                    _YES_NO[int(real[each])],
                    _YES_NO[int(direct[each])],
                    partial,
                    effect,
                ]
                for pair, each, (partial, effect, plain) in zip(pairs, order, table, strict=True)
            ],
        ),
        bool(real.any()),
    )


def _linkages(community: Community) -> Answer:
    tree = community.tree
    names, values = list(LINKAGES.values()), np.array(list(tree.cophenetic.values()))
    counts, widths = np.array(list(tree.silhouette.items())).T
    chosen = LINKAGES[tree.method]
    limit = ", the most that were tried" if len(tree.indicators) == counts[-1] else ""
    measures: list[tuple[str, str, float]] = [
        *(
            ("Cophenetic correlation", LINKAGES[key], value)
            for key, value in tree.cophenetic.items()
        ),
        *(("Silhouette", f"{count} clusters", value) for count, value in tree.silhouette.items()),
    ]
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
            [[measure, of, value] for measure, of, value in measures],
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
