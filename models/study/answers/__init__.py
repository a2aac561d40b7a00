"""Each question, answered with a sentence, plots and the numbers behind them."""
