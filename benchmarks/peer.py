"""explainerdashboard's What-if screen, for gunicorn. It runs in an environment of its own."""

import numpy as np
import pandas as pd
from explainerdashboard import ExplainerDashboard, RegressionExplainer
from sklearn.ensemble import AdaBoostRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

ROWS, INPUTS, TREES, DEPTH = 2000, 20, 50, 4
# Its kernel explainer needs over ten minutes for all the rows of an AdaBoost model.
ADABOOST_ROWS = 100


def server(kind):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(ROWS, INPUTS))).add_prefix("x")
    outcome = (table.x0 + table.x1 * table.x2 + np.sin(table.x3) + rng.normal(size=ROWS)).rename(
        "y"
    )
    if kind == "forest":
        model = RandomForestRegressor(TREES, max_depth=DEPTH, random_state=0).fit(table, outcome)
        explainer = RegressionExplainer(model, table, outcome)
    else:
        tree = DecisionTreeRegressor(max_depth=DEPTH)
        model = AdaBoostRegressor(tree, n_estimators=TREES, random_state=0).fit(table, outcome)
        few = slice(ADABOOST_ROWS)
        explainer = RegressionExplainer(model, table[few], outcome[few], shap="kernel")
    # Only the screen that is timed, which is the peer's best case.
    others = ["importances", "model_summary", "contributions", "shap_dependence"]
    off = dict.fromkeys([*others, "shap_interaction", "decision_trees"], False)
    return ExplainerDashboard(explainer, whatif=True, **off).flask_server()
