import numpy as np


def predict(known, classes, points, k):
    distances = np.linalg.norm(points[:, None] - known, axis=2)
    return classes[distances.argsort(axis=1)[:, :k]].mean(axis=1).round()
