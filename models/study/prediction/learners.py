"""The models on a leaderboard. Whatever one scales or selects, it does so while it is fitted."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import SelectKBest, r_regression
from sklearn.linear_model import LassoCV, LinearRegression
from sklearn.model_selection import KFold, TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier, XGBRegressor

from models.arrays import Floats
from models.study.prediction.bayes import AveragedBayes
from models.study.prediction.selection import SelectingForest
from models.study.problems.problem import TrainingSet

NAMES = {
    "meta_ensemble": "Bloomwheel’s forecast",
    "naive": "No change (naive)",
    "linear": "Linear regression",
    "quadratic": "Regression with squares and products",
    "lasso": "Lasso with squares and products",
    "random_forest": "Random forest",
    "xgboost": "XGBoost",
    "neural_network": "Neural network",
    "svm": "Support vector machine",
    "naive_bayes": "Gaussian naive Bayes",
    "averaged_bayes": "Averaged naive Bayes",
}
FOR_AMOUNTS = ("linear", "quadratic", "lasso", "random_forest", "xgboost", "neural_network")
FOR_CLASSES = ("random_forest", "svm", "neural_network", "xgboost", "naive_bayes", "averaged_bayes")
PLAIN_FOREST = "plain_forest"  # with no selection of variables, for judging the variables
# The most variables that are squared and multiplied, strongest first.
_EXPANDED = {"quadratic": 6, "lasso": 15}
_MANY_ROWS, _MANY_COLUMNS = 400, 100
_DRAWN_DAYS = 800  # for each tree: in a long daily record, neighbouring days repeat each other
_FARTHEST = 6  # standard deviations


def fit(name: str, training_set: TrainingSet) -> Any:
    return _unfitted(name, training_set).fit(training_set.train, training_set.y_train)


def predict(model: Any, rows: Floats) -> Floats:
    """Return an amount; or for classes a score from 0 to 1, where above a half means yes."""
    if hasattr(model, "predict_proba"):
        return np.nan_to_num(model.predict_proba(rows)[:, 1].astype(np.float64), nan=0.5)
    if hasattr(model, "decision_function"):
        return expit(model.decision_function(rows))
    return model.predict(rows).astype(np.float64)


def _forest(training_set: TrainingSet) -> Any:
    count, width = training_set.train.shape
    shape = {"min_samples_leaf": 3 if training_set.is_site else 1, "random_state": 0}
    if training_set.is_site and count > _DRAWN_DAYS:
        shape["max_samples"] = _DRAWN_DAYS
    if training_set.classes:
        return RandomForestClassifier(100, **shape)
    max_features: str | float = 1.0
    if width > _MANY_COLUMNS:
        max_features = "sqrt"
    elif width > 9:
        max_features = 1 / 3
    return RandomForestRegressor(60, max_features=max_features, **shape)


def _unfitted(name: str, training_set: TrainingSet) -> Any:
    count, width = training_set.train.shape
    match name:
        case "linear":
            return make_pipeline(StandardScaler(), LinearRegression())
        case "quadratic":
            return make_pipeline(*_expanded(name, width), LinearRegression())
        case "lasso":
            inner = (
                TimeSeriesSplit(4)
                if training_set.is_site
                else KFold(5, shuffle=True, random_state=0)
            )
            return make_pipeline(*_expanded(name, width), LassoCV(alphas=40, cv=inner, tol=1e-3))
        case "random_forest":
            return (
                _forest(training_set)
                if training_set.classes
                else SelectingForest(_forest(training_set))
            )
        case "plain_forest":
            return _forest(training_set)
        case "xgboost":
            return _boosted(training_set)
        case "neural_network":
            return _network(training_set)
        case "svm":
            return make_pipeline(*_scaled(), SVC(kernel="rbf" if count > _MANY_ROWS else "linear"))
        case "naive_bayes":
            return make_pipeline(StandardScaler(), GaussianNB())
        case _:
            return AveragedBayes()


def _expanded(name: str, width: int) -> list[Any]:
    strongest = SelectKBest(lambda X, y: np.abs(r_regression(X, y)), k=min(_EXPANDED[name], width))
    terms = PolynomialFeatures(2, include_bias=False)
    return [strongest, StandardScaler(), terms, StandardScaler()]


def _scaled() -> list[Any]:
    return [StandardScaler(), FunctionTransformer(lambda X: np.clip(X, -_FARTHEST, _FARTHEST))]


def _boosted(training_set: TrainingSet) -> Any:
    count, width = training_set.train.shape
    deep = count > _MANY_ROWS and not training_set.is_site
    estimator = XGBClassifier if training_set.classes else XGBRegressor
    return estimator(
        n_estimators=250 if deep else 100,
        max_depth=6 if deep else 3,
        learning_rate=0.04 if training_set.is_site else 0.08,
        min_child_weight=5 if training_set.is_site and not training_set.classes else 1,
        subsample=0.8,
        colsample_bytree=0.2 if width > _MANY_COLUMNS else 1.0,
        max_bin=64,
        n_jobs=1,
        random_state=0,
    )


def _network(training_set: TrainingSet) -> Any:
    sizes: dict[str, Any] = {"hidden_layer_sizes": 20, "solver": "lbfgs", "alpha": 0.3}
    if training_set.is_site:
        sizes |= {"hidden_layer_sizes": 10, "alpha": 5 if training_set.classes else 30}
    elif len(training_set.train) > _MANY_ROWS:
        sizes = {"hidden_layer_sizes": 64, "early_stopping": True, "alpha": 0.1}
    if training_set.classes:
        return make_pipeline(*_scaled(), MLPClassifier(**sizes, random_state=0))
    network = make_pipeline(*_scaled(), MLPRegressor(**sizes, random_state=0))
    return TransformedTargetRegressor(network, transformer=StandardScaler(), check_inverse=False)
