"""Bayesian averaging of naive Bayes models, one for each type of variable."""

from typing import Any, Self

import numpy as np
from scipy import stats
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, MinMaxScaler, OrdinalEncoder

from models.arrays import Floats

_MOST_CATEGORIES = 10
_NORMAL_FROM = 0.2  # Shapiro-Wilk's p
_BINS = 5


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
    """Each model's posterior weight comes from its likelihood on rows that it was not fitted on.

    Naive Bayes counts correlated variables many times over and is far too sure. So each model's
    odds are first calibrated on those rows, or the model that knows least would get the weight.
    """

    def fit(self, X: Floats, y: Floats) -> Self:
        kinds = np.array([type_of(values) for values in X.T])
        inner = StratifiedKFold(3, shuffle=True, random_state=0)
        self.parts_, evidence = [], []
        for kind in np.unique(kinds).tolist():
            own, model = kinds == kind, _model_for(kind)
            odds = _odds(
                cross_val_predict(model, X[:, own], y, cv=inner, method="predict_log_proba")
            )
            calibration = LogisticRegression().fit(odds, y)
            evidence.append(-log_loss(y, calibration.predict_proba(odds), normalize=False))
            self.parts_.append((own, model.fit(X[:, own], y), calibration))
        self.weights_ = softmax(evidence)
        return self

    def predict_proba(self, X: Floats) -> Floats:
        chances = [
            calibration.predict_proba(_odds(model.predict_log_proba(X[:, own])))
            for own, model, calibration in self.parts_
        ]
        return np.tensordot(self.weights_, chances, 1)


def _odds(log_chances: Floats) -> Floats:
    """Return log odds as [rows, 1], with the extremes drawn in."""
    return np.arcsinh(np.nan_to_num(np.diff(log_chances)))
