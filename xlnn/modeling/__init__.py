"""Models: training them, judging them and forecasting with them."""
