"""NN, Layer and Unit as users see them."""
