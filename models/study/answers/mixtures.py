"""What the two mixture models find in a community."""

import numpy as np

from models import words
from models.arrays import Ints
from models.forecast.scale import to_log
from models.study.community.grouping import Community
from models.study.community.taxa import Taxa
from models.study.options import GROUPINGS, Grouping
from models.study.report import (
    Answer,
    Bar,
    Bars,
    Curve,
    Curves,
    HeatMap,
    ResultTable,
    StudyQuestion,
)


def gaussian_groups(names: list[str], community: Community) -> Answer:
    fit = community.gaussians
    counts = np.arange(1.0, len(fit.aic) + 1)
    curves = [Curve("AIC", counts, fit.aic), Curve("BIC", counts, fit.bic)]
    limit = ", the most that were tried" if fit.aic.argmin() == len(counts) - 1 else ""
    return Answer(
        "gaussians",
        StudyQuestion.ORGANISMS,
        GROUPINGS[Grouping.GAUSSIAN],
        f"By their rise and fall across samples, the taxa form "
        f"{words.count(len(fit.indicators), 'group')}{limit}. "
        f"{led_by(names, fit.group, fit.indicators)}",
        "AIC and BIC weigh fit against complexity. The lowest AIC is chosen, and BIC would "
        f"choose {fit.bic.argmin() + 1}. A group’s indicator is the taxon nearest its mean.",
        [Curves("Groups", "Lower is better", curves, "counts", chosen=float(fit.aic.argmin() + 1))],
        ResultTable(
            ["Groups", "AIC", "BIC"],
            [[at, *row] for at, row in enumerate(np.c_[fit.aic, fit.bic].tolist(), 1)],
        ),
        len(fit.indicators) > 1,
    )


def community_types(taxa: Taxa, community: Community) -> Answer:
    weights = community.mixture.weights
    criteria = np.array(
        [(mixture.laplace, mixture.aic, mixture.bic) for mixture in community.mixtures]
    )
    counts, names = np.arange(1.0, len(criteria) + 1), ["Laplace", "AIC", "BIC"]
    _, by_aic, by_bic = criteria.argmin(axis=0) + 1
    shares = words.listed([f"{weight:.0%}" for weight in weights], 8)
    curves = [Curve(name, counts, row) for name, row in zip(names, criteria.T, strict=True)]
    return Answer(
        "types",
        StudyQuestion.ORGANISMS,
        GROUPINGS[Grouping.DIRICHLET],
        f"The {len(taxa.samples):,} samples show {words.count(len(weights), 'type')} of community"
        + (f", with shares of {shares}." if len(weights) > 1 else "."),
        "A Dirichlet-multinomial mixture groups samples, not taxa. Each line weighs fit against "
        f"complexity. The lowest Laplace is chosen; AIC would choose {by_aic}, and BIC {by_bic}.",
        [Curves("Types", "Lower is better", curves, "counts", chosen=len(weights))],
        ResultTable(["Types", *names], [[at, *row] for at, row in enumerate(criteria.tolist(), 1)]),
        len(weights) > 1,
    )


def heat_map(taxa: Taxa, community: Community) -> Answer:
    mixture, places = community.mixture, community.indicators[Grouping.DIRICHLET]
    kind, names = mixture.membership.argmax(axis=1), [taxa.names[place] for place in places]
    order = np.argsort(kind, kind="stable")
    plot = HeatMap(
        "Samples, by community type",
        "Count",
        [taxa.samples[each] for each in order],
        names,
        to_log(taxa.counts[np.ix_(order, places)].T, 1).round(3),
        np.bincount(kind).tolist(),
    )
    return Answer(
        "heat-map",
        StudyQuestion.ORGANISMS,
        "What each type holds",
        f"The taxa that weigh most across the types are {words.listed(names[:3])}.",
        f"These {len(names)} are the community types’ indicator taxa. Darker is more.",
        [plot],
        ResultTable(
            ["Sample", "Type", *names],
            [
                [sample, int(own) + 1, *row]
                for sample, own, row in zip(
                    taxa.samples, kind, taxa.counts[:, places].tolist(), strict=True
                )
            ],
        ),
    )


def indicator_taxa(taxa: Taxa, community: Community) -> Answer:
    chosen = np.array(
        [np.isin(range(len(taxa.names)), each) for each in community.indicators.values()]
    )
    votes, titles = chosen.sum(axis=0), list(GROUPINGS.values())
    order = np.argsort(-votes, kind="stable").tolist()
    agreed = [taxa.names[place] for place in order if votes[place] == votes.max()]
    group = dict(
        zip(community.common.tolist(), (community.gaussians.group + 1).tolist(), strict=True)
    )
    how_many = "All three" if votes.max() == len(titles) else "Two"
    return Answer(
        "indicator-taxa",
        StudyQuestion.ORGANISMS,
        "Indicator taxa",
        f"{how_many} methods pick {words.listed(agreed)}."
        if votes.max() > 1
        else "The three methods agree on no taxon.",
        "An indicator stands for the taxa that move with it, so fewer need to be followed.",
        [
            Bars(
                "Indicator taxa",
                titles,
                [Bar("Taxa", chosen.sum(axis=1).astype(float))],
                percent=False,
            )
        ],
        ResultTable(
            ["Taxon", *titles, "Gaussian group"],
            [
                [
                    taxa.names[place],
                    *("yes" if one else "" for one in chosen[:, place]),
                    group.get(place),
                ]
                for place in order
            ],
        ),
    )


def led_by(names: list[str], group: Ints, indicators: Ints) -> str:
    sizes = np.bincount(group)
    leader = names[indicators[sizes.argmax()]]
    return f"The largest holds {sizes.max()}, and its indicator is {leader}."
