"""What an analyst would write in place of xlnn, with pandas, scikit-learn and openpyxl.

peer_script.py train DATA EPOCHS OUT, or peer_script.py predict OUT DATA
"""

import pickle
import sys
import warnings
from pathlib import Path

import pandas as pd


def train(data, epochs, out):
    import openpyxl
    from sklearn.model_selection import train_test_split
    from sklearn.neural_network import MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    frame = pd.read_excel(data)
    x, x_test, y, y_test = train_test_split(
        frame.drop(columns="y"), frame["y"], test_size=0.2, random_state=0
    )
    network = MLPRegressor(
        hidden_layer_sizes=(64, 32), batch_size=64, max_iter=int(epochs), n_iter_no_change=10**6
    )
    model = make_pipeline(StandardScaler(), network).fit(x, y)
    book = openpyxl.Workbook()  # a new workbook, where xlnn also keeps the data and writes a report
    book.active.append(["R2", model.score(x_test, y_test)])
    for weights in network.coefs_:
        for unit in weights.T.tolist():
            book.active.append(unit)
    book.save(out)
    Path(out).with_suffix(".pickle").write_bytes(pickle.dumps(model))


def predict(out, data):
    model = pickle.loads(Path(out).with_suffix(".pickle").read_bytes())
    pd.Series(model.predict(pd.read_excel(data).drop(columns="y"))).to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    {"train": train, "predict": predict}[sys.argv[1]](*sys.argv[2:])
