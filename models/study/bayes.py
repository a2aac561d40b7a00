"""Bayesian averaging of naive Bayes models, one for each type of variable."""

from typing import Any, Self

import numpy as np
from scipy import stats
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, MinMaxScaler, OrdinalEncoder

from models.arrays import Floats

_MOST_CATEGORIES = 10
_NORMAL_FROM = 0.2  # Shapiro-Wilk's p
_BINS = 5
_SUREST = 1e-3


def type_of(values: Floats) -> str:
    distinct = np.unique(values)
    if len(distinct) <= 2:
        return "binary"
    if len(distinct) <= _MOST_CATEGORIES and (distinct == distinct.round()).all():
        return "categorical"
    return "normal" if stats.shapiro(values).pvalue > _NORMAL_FROM else "skewed"


def _model_for(kind: str) -> Any:
    if kind == "normal":
        return GaussianNB()
    if kind == "binary":
        return make_pipeline(MinMaxScaler(), BernoulliNB(binarize=0.5))
    # A value never seen in training gets a category of its own, which favours neither class.
    unseen = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=_MOST_CATEGORIES)
    if kind == "categorical":
        return make_pipeline(unseen, CategoricalNB(min_categories=_MOST_CATEGORIES + 1))
    return make_pipeline(
        KBinsDiscretizer(_BINS, encode="ordinal"), CategoricalNB(min_categories=_BINS)
    )


class AveragedBayes(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Each model's posterior weight comes from its likelihood on rows that it was not fitted on."""

    def fit(self, X: Floats, y: Floats) -> Self:
        kinds = np.array([type_of(values) for values in X.T])
        inner = StratifiedKFold(3, shuffle=True, random_state=0)
        self.parts_, evidence = [], []
        for kind in np.unique(kinds).tolist():
            columns, model = kinds == kind, _model_for(kind)
            held_out = cross_val_predict(model, X[:, columns], y, cv=inner, method="predict_proba")
            right = np.nan_to_num(held_out[np.arange(len(y)), y.astype(int)], nan=0.5)
            evidence.append(np.log(np.maximum(right, _SUREST)).sum())
            self.parts_.append((columns, model.fit(X[:, columns], y)))
        self.weights_ = softmax(evidence)
        return self

    def predict_proba(self, X: Floats) -> Floats:
        chances = [model.predict_proba(X[:, columns]) for columns, model in self.parts_]
        return np.tensordot(self.weights_, chances, 1)
