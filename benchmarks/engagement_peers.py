"""The peers' side of engagement_speed.py, which runs this in their own environment.

Times are CPU seconds. pymc-marketing is timed on its second call, once PyTensor's cache is warm.
"""

import json
import sys
import time
from typing import Any

import numpy as np
import pandas as pd


def lifetimes(data: pd.DataFrame, repeats: int) -> dict[str, Any]:
    from lifetimes import ParetoNBDFitter
    from lifetimes.utils import ConvergenceError

    seconds, parameters = [], []
    for seed in range(repeats):
        np.random.seed(seed)
        start = time.process_time()
        try:
            fitted = ParetoNBDFitter().fit(data["frequency"], data["recency"], data["T"])
            parameters.append(fitted.params_.tolist())
        except ConvergenceError:
            pass
        seconds.append(time.process_time() - start)
    return {"seconds": float(np.median(seconds)), "parameters": parameters}


def pymc_marketing(data: pd.DataFrame, method: str, draws: int = 0) -> dict[str, Any]:
    import arviz
    from pymc_marketing.clv import ParetoNBDModel

    def fit(draws: int) -> Any:
        sampler = {"draws": draws, "tune": draws, "chains": 2, "cores": 1, "random_seed": 0}
        options = {} if method == "map" else sampler
        return ParetoNBDModel().fit(data, method=method, progressbar=False, **options)

    fit(draws=5)
    start = time.process_time()
    found = fit(draws)
    seconds = time.process_time() - start
    names = ["r", "alpha", "s", "beta"]
    if method == "map":
        parameters = [found.posterior[name].item() for name in names]
        return {"seconds": seconds, "parameters": [parameters]}
    sizes = arviz.ess(found, var_names=names)
    return {"seconds": seconds, "effective_size": min(sizes[name].item() for name in names)}


if __name__ == "__main__":
    question = json.load(sys.stdin)
    table = pd.DataFrame(
        np.transpose(question.pop("histories")), columns=["frequency", "recency", "T"]
    )
    table["customer_id"] = table.index
    peer = {"lifetimes": lifetimes, "pymc-marketing": pymc_marketing}[question.pop("peer")]
    print(json.dumps(peer(table, **question)))
